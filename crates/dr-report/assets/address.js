
// Keeps the address and the panel in step. `#C7` names a claim, `#E3` an entity, and `#E3:town`
// a value that has no claim.

const rowsById = new Map(report.tables.flatMap((table) => table.rows.map((row) => [row.id, { table, row }])));
// Going back takes a moment. A label that is opened meanwhile waits here.
let leaving = null;

function valueLabel(row, column, value) {
  if (value.claims) return `C${value.claims[0]}`;
  const index = cellOf(row, column.field).values.indexOf(value);
  return `E${row.id}:${encodeURIComponent(column.field)}${index ? `:${index + 1}` : ""}`;
}

// An open panel is one step of history, however many values it shows, so Back closes it.
function enterAddress(label, wasOpen) {
  byId("notice").hidden = true;
  if (leaving) leaving.label = label;
  else if (location.hash === `#${label}`) return;
  else if (wasOpen) history.replaceState(history.state, "", `#${label}`);
  else history.pushState("panel", "", `#${label}`);
}

function leaveAddress() {
  if (leaving) leaving.label = null;
  else if (history.state === "panel") {
    leaving = {};
    history.back();
  } else history.replaceState(null, "", location.href.split("#")[0]);
}

// What `label` names, as a function that shows it.
function named(label) {
  const [, kind, number, field, nth = 1] = /^([CE])(\d+)(?::([^:]+)(?::(\d+))?)?$/i.exec(label) ?? [];
  const isClaim = kind?.toUpperCase() === "C";
  const claim = isClaim ? claimsById.get(Number(number)) : undefined;
  const { table, row } = rowsById.get(isClaim ? claim?.row : Number(number)) ?? {};
  if (!row) return undefined;
  if (!claim && !field) return (opener) => showRow(table, row, opener, label);
  const column = table.columns.find((column) => (claim ? column.field === claim.field_name : encodeURIComponent(column.field) === field));
  const values = (column && cellOf(row, column.field)?.values) ?? [];
  const value = claim ? values.find((value) => value.claims?.includes(claim.id)) : values[nth - 1];
  return value && ((opener) => showValue(row, column, value, opener, label));
}

function followAddress() {
  if (leaving) {
    const { label } = leaving;
    leaving = null;
    if (label) enterAddress(label, false);
    return;
  }
  const label = location.hash.slice(1);
  const show = named(label);
  if (show) return show(null);
  if (panel.open) hidePanel();
  const notice = byId("notice");
  notice.hidden = !label || byId(label) !== null;
  if (notice.hidden) return;
  notice.textContent = `This link points at ${label.slice(0, 60)}, which is not in this report. It may have been removed since the link was made.`;
  notice.focus();
}

function copyButton(label) {
  const address = `${location.href.split("#")[0]}#${label}`;
  const button = el("button", { type: "button", class: "plain", "aria-live": "polite", click: copy }, "Copy link");
  async function copy() {
    try {
      await navigator.clipboard.writeText(address);
      button.textContent = "Copied";
    } catch {
      const box = el("input", { class: "plain", readonly: "", value: address, "aria-label": "Link to copy" });
      button.replaceWith(box);
      box.focus();
      box.select();
    }
  }
  return button;
}

for (const link of document.querySelectorAll("a.citation")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    named(link.hash.slice(1))?.(link);
  });
}
addEventListener("popstate", followAddress);
