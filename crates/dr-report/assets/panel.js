
// The panel that shows what stands behind a value.

const panel = byId("panel");
const hasRoomBeside = matchMedia("(min-width: 64rem)");
const QUOTE_CHECKS = {
  quoted: ["quoted", "Quote found in the source"],
  quote_not_found: ["unfound", "This quote was not found in the source"],
  source_missing: ["unfound", "The cited source does not exist"],
  no_quote: ["unquoted", "No quote was given"],
  unchecked: ["unchecked", "Not checked against the source"],
};
let panelOpener = null;

const evidenceCheck = (adversary) => ({ true: "quoted", false: "quote_not_found" })[adversary.evidence_verified] ?? "unchecked";
// With no address of its own, evidence is known to be from the claim's source only if it was found there.
const evidenceSource = ({ adversary, source_url: cited }) => adversary.evidence_url ?? (adversary.context && cited);
const setAside = (adversary) => `The adversary’s verdict was set aside, as ${adversary.downgrade}.`;
const correctionText = ({ on, previous, reason }) => `Corrected by a person on ${on}${previous ? `, from ${previous}` : ""}. Reason: ${reason}`;

// `opener` is null if an address led here. The value in its table then stands in for it.
function openPanel({ opener, label, tableLabel, eyebrow, title, isLong }, ...content) {
  opener ??= revealButton(tableLabel);
  // A button inside the panel is about to go, so focus will return to the first opener.
  if (!panel.contains(opener)) {
    panelOpener?.removeAttribute("aria-expanded");
    panelOpener = opener;
    opener?.setAttribute("aria-expanded", "true");
  }
  enterAddress(label, panel.open);
  const close = el("button", { type: "button", class: "plain", click: closePanel }, "Close");
  const heading = el("h2", { id: "panel-title", class: isLong ? "long" : undefined, dir: "auto" }, title);
  panel.replaceChildren(
    el("header", {}, el("div", { class: "refuted" }, el("p", { class: "eyebrow" }, eyebrow), heading), el("div", { class: "actions" }, copyButton(label), close)),
    el("div", {}, content));
  if (!panel.open) panel[hasRoomBeside.matches ? "show" : "showModal"]();
  panel.scrollTop = 0;
  close.focus();
  panelOpener?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function hidePanel() {
  panel.close();
  panelOpener?.removeAttribute("aria-expanded");
  // Sorting or searching draws the rows anew.
  const opener = panelOpener?.isConnected ? panelOpener : drawnButton(panelOpener?.dataset.label);
  (opener ?? byId("search")).focus();
  panelOpener = null;
}

function closePanel() {
  if (!panel.open) return;
  hidePanel();
  leaveAddress();
}

const part = (title, ...content) => [el("h3", { class: "eyebrow" }, title), content];
const facts = (pairs) => el("dl", { class: "facts" }, pairs.map(([name, value]) => value && [el("dt", {}, name), el("dd", {}, value)]));
const sourceList = (row) => row.sources.length > 0 && part("Sources of this entity", el("ul", {}, row.sources.map((url) => el("li", {}, sourceName(url)))));

function quotation(context, words, grounding, address) {
  const [tone, check] = QUOTE_CHECKS[grounding];
  const shown = context?.plain ?? context;
  return [
    shown
      ? el("blockquote", { dir: "auto" }, shown.before, el("mark", {}, shown.quote), shown.after)
      : words && el("blockquote", { class: "bare", dir: "auto" }, words),
    el("p", { class: `check ${tone}` }, mark(), check),
    !context && grounding === "quoted" && el("p", { class: "quiet" }, "It was found during the research. No saved copy of the source can be read now."),
    context?.ocr && el("p", { class: "quiet" }, "This page is a picture. A program read its words, and may have misread them."),
    address && el("p", { class: "source" }, sourceName(address, context),
      worksByUrl.get(address)?.title && el("span", { class: "quiet" }, plainAddress(address))),
  ];
}

const factItem = ({ fact, quote, is_supported: isSupported }) => el("li", { dir: "auto" },
  el("p", { class: `check ${isSupported ? "confirmed" : "weakened"}` }, mark(), fact, !isSupported && " (no support found)"),
  isSupported && quote && el("blockquote", {}, quote));

function claimArticle(claim) {
  const { adversary, verdict } = claim;
  const meaning = byId("meanings").querySelector(`.${verdict} dd`).textContent;
  // Evidence can be a quote wrapped in an explanation, which the excerpt alone would lose.
  const isWrapped = adversary?.context && adversary.evidence.length > adversary.context.quote.length + 30;
  const reasoning = adversary?.reasoning ?? (isWrapped && adversary.evidence);
  return el("article", {},
    el("p", { class: `verdict ${verdict}` },
      el("b", { class: verdict }, mark(), capital(verdict)),
      adversary?.downgrade ? setAside(adversary) : meaning),
    claim.cautions?.map((caution) => el("p", { class: "verdict caution" }, caution.text)),
    part("The source’s words", quotation(claim.context, claim.source_quote, claim.grounding, claim.source_url),
      claim.other_sources?.map((other) => [el("blockquote", { class: "bare", dir: "auto" }, other.source_quote), el("p", { class: "source" }, sourceName(other.source_url))])),
    adversary?.facts && part("Fact by fact", el("ul", {}, adversary.facts.map(factItem))),
    (adversary?.reasoning || adversary?.evidence) && part("The adversary’s evidence",
      reasoning && el("p", { dir: "auto" }, reasoning),
      adversary.evidence && quotation(adversary.context, adversary.evidence, evidenceCheck(adversary), evidenceSource(claim))),
    part(`Claim C${claim.id}`, facts([
      ["Statement", claim.claim_text],
      ["Confidence", claim.confidence_score.toFixed(2)],
      ["After review", adversary?.survival_score.toFixed(2)],
      ["Task", claim.task_id],
      ["File", claim.file],
    ])));
}

function correctionArticle({ correction, claims }) {
  const claim = claimsOn({ claims }).find((claim) => claim.verdict === "corrected");
  const { source_quote: quote, source_url: address } = correction;
  return el("article", {},
    el("p", { class: "verdict corrected", dir: "auto" }, el("b", { class: "corrected" }, mark(), "Corrected"), correctionText(correction)),
    quote && part("The source’s words", quotation(claim?.context, quote, claim?.grounding ?? "unchecked", address)));
}

const formerItem = (former) => el("li", { dir: "auto" }, capital(formerValue(former)),
  former.source_quote && el("blockquote", {}, former.source_quote),
  former.source_url && el("p", { class: "source" }, sourceName(former.source_url)));

function showValue(row, column, value, opener, label = valueLabel(row, column, value)) {
  const cell = cellOf(row, column.field);
  const others = cell.values.filter((other) => other !== value);
  const title = value.claims ? valueText(value) : linkIfWeb(value.text);
  openPanel({ opener, label, tableLabel: valueLabel(row, column, value), eyebrow: `${row.name} · ${column.title}`, title, isLong: value.text.length > 80 },
    row.marks?.map((text) => el("p", { class: "verdict caution" }, text)),
    value.correction && correctionArticle(value),
    claimsOn(value).filter((claim) => claim.verdict !== "corrected").map(claimArticle),
    !value.claims && !value.correction && [
      el("p", { class: "verdict pending" }, el("b", { class: "pending" }, "Not checked"), "No claim was made for this value, so it has no quote and no verdict."),
      sourceList(row),
    ],
    others.length > 0 && part(cell.conflict ? "In conflict with" : "Other entries say", others.map((other) => valueButton(row, column, other))),
    cell.superseded && part("Superseded", el("ul", {}, cell.superseded.toReversed().map(formerItem))));
}

function showRow(table, row, opener, label = `E${row.id}`) {
  openPanel({ opener, label, tableLabel: `E${row.id}`, eyebrow: `${table.title} · E${row.id}`, title: row.name, isLong: row.name.length > 80 },
    row.marks?.map((text) => el("p", { class: "verdict caution" }, text)),
    facts([
      ["Also called", row.aliases.join(", ")],
      ["Merged from", row.entries > 1 && `${row.entries} entries`],
      ...table.columns.map((column) => [column.title, cellContent(row, column, (value) => valueButton(row, column, value))]),
    ]),
    sourceList(row));
}

addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !panel.open) return;
  event.preventDefault();
  closePanel();
});
panel.addEventListener("cancel", closePanel);
panel.addEventListener("click", (event) => {
  const isOnBackdrop = event.target === panel && event.clientY < panel.getBoundingClientRect().top;
  if (isOnBackdrop) closePanel();
});
