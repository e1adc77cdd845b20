
// Finding the rows that hold some words, and showing where they stand. Only what a reader can
// see is searched: names, values and quotes.

const SNIPPET_CHARS = 60;
let terms = [];

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f\u00ad]/g, "").toLowerCase()
  .replace(/[‘’‚ʼ′`]/g, "'").replace(/[“”„«»]/g, '"').replace(/[‐-―−]/g, "-").replace(/ς/g, "σ").replace(/\s/g, " ");
const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// A word matches inside any other. Its singular or plural must match whole, or "news" would find "Newton".
function wordPattern(word) {
  const endings = [[/(?<=..[^s])s$/, ""], [/(?<=[sxzo]|[cs]h)es$/, ""], [/(?<=..)ies$/, "y"], [/(?<=.[^aeiou])y$/, "ies"],
    [/(?<=..)ves$/, "f"], [/(?<=..)ves$/, "fe"], [/(?<=..)fe?$/, "ves"], [/(?<=...)es$/, "is"], [/(?<=...)is$/, "es"]];
  const forms = /^[a-z-]+$/.test(word) ? endings.filter(([ending]) => ending.test(word)).map(([ending, other]) => word.replace(ending, other)) : [];
  return [literally(word), ...forms.map((form) => `\\b${form}\\b`)].join("|");
}

function setQuery(query) {
  terms = [...fold(query).matchAll(/"([^"]*)"?|[^ "]+/g)]
    .map(([word, phrase]) => (phrase === undefined ? wordPattern(word) : literally(phrase.trim()).replace(/ +/g, " +")))
    .filter(Boolean)
    .map((pattern) => new RegExp(pattern, "g"));
}

const holds = (folded, term) => folded.search(term) >= 0;
const quotesOn = (value) => claimsOn(value).flatMap((claim) => claim.source_quote ?? []);
const valuesOf = (row) => Object.values(row.cells).flatMap((cell) => cell.values);

function hasTerms(row) {
  if (!terms.length) return true;
  row.haystack ??= [row.name, row.aliases, valuesOf(row).map((value) => [bareText(value), quotesOn(value)])].flat(3).map(fold).join("\n");
  return terms.every((term) => holds(row.haystack, term));
}

// Where the terms stand in `text` as it is written, in order.
function matchesIn(text, wanted) {
  if (!wanted.length) return [];
  let [folded, at] = ["", 0];
  const origins = [];
  for (const letter of text) {
    folded += fold(letter);
    while (origins.length < folded.length) origins.push(at);
    at += letter.length;
  }
  const found = wanted.flatMap((term) => [...folded.matchAll(term)]);
  return found.map(({ index, 0: { length } }) => [origins[index], origins[index + length] ?? at]).sort(([a], [b]) => a - b);
}

function highlighted(text) {
  const parts = [];
  let copied = 0;
  for (const [start, end] of matchesIn(text, terms)) {
    if (end <= copied) continue;
    parts.push(text.slice(copied, start), el("mark", {}, text.slice(Math.max(start, copied), end)));
    copied = end;
  }
  return [...parts, text.slice(copied)];
}

// The terms that a row matches only in words that its cells do not show.
function unseenTerms(row) {
  const shown = terms.length && [row.name, ...valuesOf(row).map(bareText)].map(fold).join("\n");
  return terms.filter((term) => !holds(shown, term));
}

function whyMatched(lead, texts, unseen) {
  return texts.map((text) => {
    const found = matchesIn(text, unseen);
    if (!found.length) return undefined;
    const [start, end] = [text.lastIndexOf(" ", Math.max(0, found[0][0] - SNIPPET_CHARS)) + 1, text.indexOf(" ", found.at(-1)[1] + SNIPPET_CHARS)];
    const from = start > found[0][0] - SNIPPET_CHARS + 1 ? 0 : start;
    return el("span", { class: "why", dir: "auto" }, lead, from > 0 && "…", highlighted(text.slice(from, end < 0 ? undefined : end)), end >= 0 && "…");
  });
}
