
// The panel that shows what stands behind a value.

const panel = byId("panel");
const hasRoomBeside = matchMedia("(min-width: 64rem)");
const QUOTE_CHECKS = {
  quoted: ["quoted", "Quote found in the source"],
  quote_not_found: ["unfound", "This quote was not found in the source"],
  source_missing: ["unfound", "The cited source does not exist"],
  no_quote: ["unquoted", "The researcher gave no quote"],
  unchecked: ["unchecked", "Not checked against the source"],
};
let panelOpener = null;

function openPanel(opener, eyebrow, title, isLong, ...content) {
  // A button inside the panel is about to go, so focus will return to the first opener.
  if (!panel.contains(opener)) {
    panelOpener?.removeAttribute("aria-expanded");
    panelOpener = opener;
    opener?.setAttribute("aria-expanded", "true");
  }
  const close = el("button", { type: "button", class: "plain", click: closePanel }, "Close");
  const heading = el("h2", { id: "panel-title", class: isLong ? "long" : undefined, dir: "auto" }, title);
  panel.replaceChildren(
    el("header", {}, el("div", { class: "refuted" }, el("p", { class: "eyebrow" }, eyebrow), heading), close),
    el("div", {}, content));
  if (!panel.open) panel[hasRoomBeside.matches ? "show" : "showModal"]();
  panel.scrollTop = 0;
  close.focus();
  panelOpener?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function closePanel() {
  panel.close();
  panelOpener?.removeAttribute("aria-expanded");
  panelOpener?.focus();
  panelOpener = null;
}

const part = (title, ...content) => [el("h3", { class: "eyebrow" }, title), content];
const facts = (pairs) => el("dl", { class: "facts" }, pairs.map(([name, value]) => value && [el("dt", {}, name), el("dd", {}, value)]));
const sourceList = (row) => row.sources.length > 0 && part("Sources of this entity", el("ul", {}, row.sources.map((url) => el("li", {}, sourceLink(url)))));

function quotation(context, words, grounding, address) {
  const [tone, check] = QUOTE_CHECKS[grounding];
  return [
    context
      ? el("blockquote", { dir: "auto" }, context.before, el("mark", {}, context.quote), context.after)
      : words && el("blockquote", { class: "bare", dir: "auto" }, words),
    el("p", { class: `check ${tone}` }, mark(), check),
    !context && grounding === "quoted" && el("p", { class: "quiet" }, "It was found during the research. No saved copy of the source shows it now."),
    context && grounding !== "quoted" && el("p", { class: "quiet" }, "That was so when the research ran. The copy of the source that is saved now has these words."),
    address && el("p", { class: "source" }, sourceLink(address)),
  ];
}

function claimArticle(claim) {
  const { adversary, verdict } = claim;
  const meaning = byId("meanings").querySelector(`.${verdict} dd`).textContent;
  const evidenceCheck = { true: "quoted", false: "quote_not_found" }[adversary?.evidence_verified] ?? "unchecked";
  // Evidence can be a quote wrapped in an explanation, which the excerpt alone would lose.
  const isWrapped = adversary?.context && adversary.evidence.length > adversary.context.quote.length + 30;
  const reasoning = adversary?.reasoning ?? (isWrapped && adversary.evidence);
  return el("article", {},
    el("p", { class: `verdict ${verdict}` },
      el("b", { class: verdict }, mark(), capital(verdict)),
      adversary?.downgrade ? `The adversary’s verdict was set aside, as ${adversary.downgrade}.` : meaning),
    part("The source’s words", quotation(claim.context, claim.source_quote, claim.grounding, claim.source_url)),
    (adversary?.reasoning || adversary?.evidence) && part("The adversary’s evidence",
      reasoning && el("p", { dir: "auto" }, reasoning),
      adversary.evidence && quotation(adversary.context, adversary.evidence, evidenceCheck, adversary.evidence_url)),
    part(`Claim C${claim.id}`, facts([
      ["Statement", claim.claim_text],
      ["Confidence", claim.confidence_score.toFixed(2)],
      ["After review", adversary?.survival_score.toFixed(2)],
      ["Task", claim.task_id],
      ["File", claim.file],
    ])));
}

function showValue(row, column, value, opener) {
  const claims = claimsOn(value);
  const cell = cellOf(row, column.field);
  const others = cell.values.filter((other) => other !== value);
  openPanel(opener, `${row.name} · ${column.title}`, value.claims ? valueText(value) : sourceLink(value.text), value.text.length > 80,
    claims.map(claimArticle),
    !value.claims && [
      el("p", { class: "verdict pending" }, el("b", { class: "pending" }, "Not checked"), "No claim was made for this value, so it has no quote and no verdict."),
      sourceList(row),
    ],
    others.length > 0 && part(cell.conflict ? "In conflict with" : "Other entries say", others.map((other) => valueButton(row, column, other))));
}

function showRow(table, row, opener) {
  const fields = table.columns.filter((column) => cellOf(row, column.field));
  openPanel(opener, `${table.title} · E${row.id}`, row.name, row.name.length > 80,
    facts([
      ["Also called", row.aliases.join(", ")],
      ["Merged from", row.entries > 1 && `${row.entries} entries`],
      ...fields.map((column) => [column.title, cellContent(cellOf(row, column.field), (value) => valueButton(row, column, value))]),
    ]),
    sourceList(row));
}

// `#C7` names a claim, and `#E3` an entity.
function showLabel(hash, opener) {
  const [, kind, number] = /^#([CE])(\d+)$/.exec(hash) ?? [];
  const claim = kind === "C" ? report.claims[number - 1] : undefined;
  const rowId = kind === "E" ? Number(number) : claim?.row;
  for (const table of report.tables) {
    const row = table.rows.find((row) => row.id === rowId);
    if (!row) continue;
    if (!claim) return showRow(table, row, opener);
    const column = table.columns.find((column) => column.field === claim.field_name);
    const value = cellOf(row, column.field).values.find((value) => value.claims?.includes(claim.id));
    return showValue(row, column, value, opener);
  }
}

for (const link of document.querySelectorAll("a.citation")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    showLabel(link.hash, link);
  });
}
addEventListener("hashchange", () => showLabel(location.hash, null));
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
showLabel(location.hash, null);
