"use strict";
// The report's data, and what the tables and the panel both draw. Text from the data reaches the
// page only as text nodes, and as the address of an http or https link.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const WORST_FIRST = ["refuted", "weakened", "unverifiable", "pending", "confirmed"];
const MARKER = /^(UNVERIFIED|CONFLICTING):\s*/;

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const count = (number) => number.toLocaleString("en");
const claimsOn = (value) => (value.claims ?? []).map((id) => report.claims[id - 1]);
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

function sourceLink(address) {
  if (!/^https?:\/\/\S+$/i.test(address)) return address.replace(/^file:/, "");
  return el("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, address);
}

function valueText(value) {
  const text = value.text.replace(MARKER, "") || value.text;
  return standing(value) === "refuted" ? el("s", {}, text) : text;
}

function valueButton(row, column, value) {
  const verdict = standing(value);
  const open = (event) => showValue(row, column, value, event.currentTarget);
  return el("button", { type: "button", class: `value ${verdict ?? ""}`, "aria-haspopup": "dialog", title: verdict && capital(verdict), click: open },
    verdict && mark(),
    el("span", { class: "words" },
      shownText(valueText(value), value.text.replace(MARKER, "")),
      verdict && el("span", { class: "unseen" }, `, ${verdict}`),
      value.text.startsWith("UNVERIFIED:") && remark("aside", "marked unverified"),
      claimsOn(value).some(isUnfound) && remark("unfound", "quote not found")));
}

function cellContent(cell, draw) {
  if (!cell) return [];
  if (!cell.values.length) return el("span", { class: "gap" }, "not found");
  return [cell.values.map(draw), cell.conflict && remark("conflict", "≠ sources conflict")];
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
