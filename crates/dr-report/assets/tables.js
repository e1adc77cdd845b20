
// The tables. Rows are drawn a batch at a time, so thousands cost no more than a few.

const BATCH = 100;
const SCALES = { k: 1e3, thousand: 1e3, m: 1e6, million: 1e6, b: 1e9, bn: 1e9, billion: 1e9, trillion: 1e12 };
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

const hasVerdict = (verdict) => (value) => claimsOn(value).some((claim) => claim.verdict === verdict);
const FILTERS = [
  { label: "All" },
  ...["confirmed", "weakened", "refuted", "unverifiable", "pending"].map((verdict) => ({ label: capital(verdict), tone: verdict, test: hasVerdict(verdict) })),
  { label: "Quote not found", tone: "unfound", test: (value) => claimsOn(value).some(isUnfound) },
  { label: "Conflicts", tone: "conflict", test: (_, cell) => cell.conflict },
];
const state = { filter: FILTERS[0], words: [], isPrinting: false };

const passes = (row, { test }) => !test || Object.values(row.cells).some((cell) => cell.values.some((value) => test(value, cell)));

function hasWords(row) {
  if (!state.words.length) return true;
  row.haystack ??= fold([
    row.name, row.aliases, row.sources,
    Object.values(row.cells).map((cell) => cell.values.map((value) => [value.text, claimsOn(value).map((claim) => claim.source_quote)])),
  ].flat(Infinity).join("\n"));
  return state.words.every((word) => row.haystack.includes(word));
}

// Dates and amounts sort by size, so that $900K comes before $1.2M. A refuted value counts as none.
function sortKey(row, column) {
  if (!column) return row.name;
  const text = cellOf(row, column.field)?.values.find((value) => standing(value) !== "refuted")?.text.replace(MARKER, "");
  if (text === undefined) return undefined;
  const date = /^(\d{4}-\d\d-\d\d|(\d\d? )?(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*( \d\d?,?)? \d{4}$)/i.test(text) ? new Date(text) : NaN;
  if (!Number.isNaN(+date)) return 1970 + date / (365.2425 * 864e5);
  const amount = /^[~≈<>\p{Sc} ]*(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(?![\d.,]*\d) ?([a-z]*)/iu.exec(text);
  const unit = amount?.[2].toLowerCase();
  return amount ? amount[1].replaceAll(",", "") * (Object.hasOwn(SCALES, unit) ? SCALES[unit] : 1) : text;
}

function sorted(rows, { column, direction }) {
  const rank = (key) => ["number", "string", "undefined"].indexOf(typeof key);
  const compare = (a, b) => rank(a) - rank(b) || direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  return rows.map((row) => [sortKey(row, column), row]).sort(([a], [b]) => compare(a, b)).map(([, row]) => row);
}

// Paper cannot be clicked, so there each claim stands under its value.
function printedClaim(claim) {
  const objection = claim.verdict !== "confirmed" && (claim.adversary?.reasoning ?? claim.adversary?.evidence);
  return el("p", { class: "printed" },
    `C${claim.id}, ${claim.verdict}. `, claim.source_quote && `“${claim.source_quote}” `, sourceLink(claim.source_url),
    objection && ` Adversary: ${objection}`);
}

function drawRow(table, row) {
  const name = el("button", { type: "button", class: "value", "aria-haspopup": "dialog", click: () => showRow(table, row, name) },
    el("span", { class: "words" },
      shownText(row.name, row.name),
      row.entries > 1 && remark("aside", `${row.entries} entries`)));
  const cells = table.columns.map((column) => {
    const cell = cellOf(row, column.field);
    return el("td", { "data-title": column.title }, cellContent(cell, (value) => {
      const button = valueButton(row, column, value);
      if (state.filter.test?.(value, cell)) button.classList.add("match");
      return [button, state.isPrinting && claimsOn(value).map(printedClaim)];
    }));
  });
  const sources = state.isPrinting && el("p", { class: "printed" }, [`E${row.id}`, ...row.sources].join(" · "));
  const line = el("tr", {}, el("th", { scope: "row" }, name, sources), cells);
  for (const button of line.querySelectorAll("button")) button.tabIndex = -1;
  return line;
}

// A table's values are one tab stop, and the arrow keys move between them.
function moveFocus(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const cell = event.target.closest("td, th");
  if (!step || !cell || event.altKey || event.metaKey) return;
  const isVertical = /Up|Down/.test(event.key) && getComputedStyle(cell).display === "table-cell";
  const scope = isVertical ? `tr > :nth-child(${cell.cellIndex + 1}) button` : "button";
  const buttons = [...event.currentTarget.querySelectorAll(scope)];
  buttons[buttons.indexOf(event.target) + step]?.focus();
  event.preventDefault();
}

function tableView(table) {
  let [order, rows, limit] = [null, [], BATCH];
  const columns = [undefined, ...table.columns];
  const titleOf = (column) => column?.title ?? "Name";
  const setTabStop = (button) => {
    body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    button?.setAttribute("tabindex", "0");
  };
  const sortBy = (index, direction) => {
    order = direction ? { column: columns[index], direction } : null;
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    if (order) headers[index].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    select.value = order ? `${index} ${direction}` : "0 0";
    refresh();
  };
  const nextDirection = (index) => ({ ascending: -1, descending: 0 })[headers[index].getAttribute("aria-sort")] ?? 1;
  const headers = columns.map((column, index) =>
    el("th", { scope: "col" }, el("button", { type: "button", click: () => sortBy(index, nextDirection(index)) }, titleOf(column))));
  const select = el("select", { class: "plain", "aria-label": `Sort ${table.title}`, change: () => sortBy(...select.value.split(" ").map(Number)) },
    el("option", { value: "0 0" }, "Sort by…"),
    columns.map((column, index) => [1, -1].map((direction) =>
      el("option", { value: `${index} ${direction}` }, `${titleOf(column)} ${direction > 0 ? "↑" : "↓"}`))));
  const body = el("tbody", { keydown: moveFocus, focusin: (event) => setTabStop(event.target) });
  const more = el("button", { type: "button", class: "plain", click: showMore });
  const tally = el("span", { class: "quiet" });
  const section = el("section", { class: "findings" },
    el("header", {}, el("h2", {}, table.title), tally, select),
    el("div", { class: "scroller" }, el("table", { "aria-label": table.title }, el("thead", {}, el("tr", {}, headers)), body)),
    more);

  function extend() {
    const shown = state.isPrinting ? rows.length : Math.min(limit, rows.length);
    for (const row of rows.slice(body.children.length, shown)) body.append(drawRow(table, row));
    more.hidden = shown === rows.length;
    more.textContent = `Show ${count(Math.min(BATCH, rows.length - shown))} more`;
    tally.textContent = shown < table.rows.length ? `${count(shown)} of ${count(table.rows.length)} shown` : table.file;
  }

  function showMore() {
    const first = body.children.length;
    limit += BATCH;
    extend();
    body.children[first].querySelector("button").focus();
  }

  function redraw() {
    body.replaceChildren();
    extend();
    setTabStop(body.querySelector("button"));
  }

  function refresh() {
    rows = table.rows.filter((row) => passes(row, state.filter) && hasWords(row));
    if (order) rows = sorted(rows, order);
    limit = BATCH;
    section.hidden = !rows.length;
    redraw();
    return rows.length;
  }

  byId("tables").append(section);
  return { refresh, redraw };
}

function startTables() {
  const views = report.tables.map(tableView);
  const everyRow = report.tables.flatMap((table) => table.rows);
  const search = byId("search");

  function update() {
    const found = views.reduce((sum, view) => sum + view.refresh(), 0);
    const conditions = [state.filter.test && state.filter.label, state.words.length > 0 && `“${search.value.trim()}”`].filter(Boolean);
    byId("matches").replaceChildren(conditions.length
      ? `Rows matching ${conditions.join(" and ")}: ${found ? `${count(found)} of ${count(everyRow.length)}` : "none"}`
      : el("span", { class: "hint" }, "Select any value to see the source’s words behind it."));
  }

  const offered = FILTERS.filter((filter) => everyRow.some((row) => passes(row, filter)));
  const buttons = offered.map((filter) =>
    el("button", { type: "button", class: filter.tone, "aria-pressed": !filter.test, click: () => choose(filter) }, filter.tone && mark(), filter.label));
  function choose(filter) {
    state.filter = filter === state.filter ? FILTERS[0] : filter;
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", offered[index] === state.filter));
    update();
  }

  search.addEventListener("input", () => {
    state.words = fold(search.value).split(/\s+/).filter(Boolean);
    update();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  for (const type of ["beforeprint", "afterprint"]) {
    addEventListener(type, () => {
      state.isPrinting = type === "beforeprint";
      views.forEach((view) => view.redraw());
    });
  }
  byId("filters").append(...buttons);
  byId("toolbar").hidden = false;
  update();
}

if (report.tables.length) startTables();
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((note) => (note.open = true)));
