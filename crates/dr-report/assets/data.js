"use strict";
// The report's data, and what the tables and the panel both draw. Text from the data reaches the
// page only as text nodes, and as a link to a web page or to one of the project's documents.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const WORST_FIRST = ["refuted", "weakened", "unverifiable", "pending", "confirmed", "corrected"];
const MARKER = /^(UNVERIFIED|CONFLICTING):\s*/;

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const count = (number) => number.toLocaleString("en");
const claimsById = new Map(report.claims.map((claim) => [claim.id, claim]));
const worksByUrl = new Map(report.sources.map((work) => [work.url, work]));
const claimsOn = (value) => (value.claims ?? []).map((id) => claimsById.get(id));
const cautionsOn = (value) => [...new Set(claimsOn(value).flatMap((claim) => claim.cautions ?? []).map((caution) => caution.label))];
const bareText = (value) => value.text.replace(MARKER, "") || value.text;
const plainAddress = (address) => address.replace(/^file:/, "");
const isUnfound = (claim) => claim.grounding === "quote_not_found" || claim.grounding === "source_missing";
const standing = (value) => WORST_FIRST.find((verdict) => claimsOn(value).some((claim) => claim.verdict === verdict));
const cellOf = (row, field) => (Object.hasOwn(row.cells, field) ? row.cells[field] : undefined);

function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const mark = () => el("span", { class: "mark" });
const remark = (tone, text) => el("span", { class: `remark ${tone}` }, text);

const shownText = (content, { length }) =>
  el("span", { class: `text${length > 20 ? " phrase" : ""}${length > 50 ? " prose" : ""}`, dir: "auto" }, content);

const link = (href, text) => el("a", { href, target: "_blank", rel: "noopener noreferrer", dir: "auto" }, text);
const linkIfWeb = (text) => (/^https?:\/\/\S+$/i.test(text) ? link(text, text) : text);

function placeIn({ locator: { page, slide, cell } = {}, ocr } = {}) {
  const place = page ? `page ${page}` : slide ? `slide ${slide}` : cell && `sheet ${cell.sheet}, cell ${cell.cell}`;
  return place && `, ${place}${ocr ? ", read by OCR" : ""}`;
}

// A source by its title, with the page on which `context` stands.
function sourceName(address, context) {
  const work = worksByUrl.get(address);
  const name = work?.title ?? plainAddress(address);
  const page = context?.locator?.page && !work?.link?.includes("#") ? `#page=${context.locator.page}` : "";
  return [work?.link && !work.missing ? link(work.link + page, name) : name, placeIn(context)];
}

const valueText = (value, content = bareText(value)) => (standing(value) === "refuted" ? el("s", {}, content) : content);

function valueButton(row, column, value, draw = (text) => text) {
  const verdict = value.correction ? "corrected" : standing(value);
  const open = (event) => showValue(row, column, value, event.currentTarget);
  const attributes = { type: "button", class: `value ${verdict ?? ""}`, "aria-haspopup": "dialog", title: verdict && capital(verdict) };
  return el("button", { ...attributes, "data-label": valueLabel(row, column, value), click: open },
    verdict && mark(),
    el("span", { class: "words" },
      shownText(valueText(value, draw(bareText(value))), bareText(value)),
      value.correction ? remark("corrected", "corrected by a person") : verdict && el("span", { class: "unseen" }, `, ${verdict}`),
      value.text.startsWith("UNVERIFIED:") && remark("aside", "marked unverified"),
      claimsOn(value).some(isUnfound) && remark("unfound", "quote not found"),
      cautionsOn(value).map((label) => remark("caution", label))));
}

const formerValue = ({ text, until }) => `was ${text}${until ? ` until ${until}` : ""}`;

function cellContent(row, column, draw) {
  const cell = cellOf(row, column.field);
  if (!cell) return row.never_looked_for?.includes(column.field) && el("span", { class: "gap unasked" }, "never looked for");
  return [
    cell.values.length ? cell.values.map(draw) : el("span", { class: "gap" }, "not stated"),
    cell.conflict && remark("conflict", "≠ sources conflict"),
    cell.superseded && remark("aside former", formerValue(cell.superseded.at(-1))),
  ];
}

{
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const other = () => ((dataset.theme ? dataset.theme === "dark" : prefersDark.matches) ? "light" : "dark");
  const label = () => (byId("theme").textContent = `${capital(other())} theme`);
  byId("theme").addEventListener("click", () => {
    dataset.theme = other();
    label();
  });
  prefersDark.addEventListener("change", label);
  label();
  byId("theme").hidden = false;
}
