
// The tables. Rows are drawn a batch at a time, so thousands cost no more than a few.

const BATCH = 100;
const MOST_REVEALED = 1000;
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

const hasVerdict = (verdict) => (value) => claimsOn(value).some((claim) => claim.verdict === verdict);
const FILTERS = [
  { label: "All" },
  ...["confirmed", "weakened", "refuted", "unverifiable", "pending"].map((verdict) => ({ label: capital(verdict), tone: verdict, test: hasVerdict(verdict) })),
  { label: "Quote not found", tone: "unfound", test: (value) => claimsOn(value).some(isUnfound) },
  { label: "Needs a look", tone: "caution", test: (value, _, row) => cautionsOn(value).length > 0 || row.marks },
  { label: "Corrected", tone: "corrected", test: (value) => value.correction },
  { label: "Changed", tone: "changed", test: (_, cell) => cell.superseded },
  { label: "Conflicts", tone: "conflict", test: (_, cell) => cell.conflict },
];
const state = { filter: FILTERS[0], isPrinting: false };

const passes = (row, { test }) => !test || Object.values(row.cells).some((cell) => cell.values.some((value) => test(value, cell, row)));
const views = [];

// Figures come first, by the keys that the report holds, then text, then gaps and refuted values.
function sortKey(row, column) {
  if (!column) return row.name;
  const cell = cellOf(row, column.field);
  const value = cell?.values.find((value) => standing(value) !== "refuted");
  return value && (cell.sort_key ?? bareText(value));
}

function compareFigures(a, b) {
  const at = a.findIndex((part, index) => part !== b[index]);
  return at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at];
}

function sorted(rows, { column, direction }) {
  const rank = (key) => ["object", "string", "undefined"].indexOf(typeof key);
  const compare = (a, b) => rank(a) - rank(b) || direction * (Array.isArray(a) ? compareFigures(a, b) : collator.compare(a, b));
  return rows.map((row) => [sortKey(row, column), row]).sort(([a], [b]) => compare(a, b)).map(([, row]) => row);
}

const drawnButton = (label) => label && byId("tables").querySelector(`[data-label="${CSS.escape(label)}"]`);

// The button of a value or an entity, drawn now if its row is a few batches further down.
function revealButton(label) {
  const [, kind, number] = /^([CE])(\d+)/.exec(label);
  const id = kind === "C" ? claimsById.get(Number(number)).row : Number(number);
  views.forEach((view) => view.reveal(id));
  return drawnButton(label);
}

function drawRow(table, row) {
  const unseen = unseenTerms(row);
  const name = el("button", { type: "button", class: "value", "aria-haspopup": "dialog", "data-label": `E${row.id}`, click: () => showRow(table, row, name) },
    el("span", { class: "words" },
      shownText(highlighted(row.name), row.name),
      row.entries > 1 && remark("aside", `${row.entries} entries`),
      row.marks && remark("caution", "its basis has changed")));
  const cells = table.columns.map((column) =>
    el("td", { "data-title": column.title }, cellContent(row, column, (value) => {
      const button = valueButton(row, column, value, highlighted);
      if (state.filter.test?.(value, cellOf(row, column.field), row)) button.classList.add("match");
      return [button, whyMatched("In its quote: ", quotesOn(value), unseen), state.isPrinting && printedValue(value)];
    })));
  const line = el("tr", {}, el("th", { scope: "row" }, name, whyMatched("Also called ", row.aliases, unseen), state.isPrinting && printedRow(row)), cells);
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

  function reveal(id) {
    const needed = rows.findIndex((row) => row.id === id) + 1;
    if (needed <= limit || needed > MOST_REVEALED) return;
    limit = Math.ceil(needed / BATCH) * BATCH;
    extend();
  }

  function redraw() {
    body.replaceChildren();
    extend();
    setTabStop(body.querySelector("button"));
  }

  function refresh() {
    rows = table.rows.filter((row) => passes(row, state.filter) && hasTerms(row));
    if (order) rows = sorted(rows, order);
    limit = BATCH;
    section.hidden = !rows.length;
    redraw();
    return rows.length;
  }

  byId("tables").append(section);
  return { refresh, redraw, reveal };
}

function startTables() {
  views.push(...report.tables.map(tableView));
  const everyRow = report.tables.flatMap((table) => table.rows);
  const search = byId("search");

  function update() {
    const found = views.reduce((sum, view) => sum + view.refresh(), 0);
    const conditions = [state.filter.test && state.filter.label, terms.length > 0 && `“${search.value.trim().replace(/^["“]([^"“”]*)["”]$/, "$1")}”`].filter(Boolean);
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
    setQuery(search.value);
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
