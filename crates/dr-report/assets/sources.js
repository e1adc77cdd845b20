
// The bibliography, a batch at a time.

function drawWork(work) {
  const pages = work.pages && `${work.pages.length > 1 ? "pages" : "page"} ${work.pages.join(", ")}`;
  const claims = work.claims > 0 && `${count(work.claims)} ${work.claims > 1 ? "claims" : "claim"}`;
  const details = [work.title && plainAddress(work.url), pages, claims].filter(Boolean).join(" · ");
  return el("li", { tabindex: -1 }, el("span", { class: "quiet" }, `S${work.id}`),
    el("span", {}, sourceName(work.url), work.missing && remark("unfound", "This source does not exist"), details && el("span", { class: "quiet" }, details)));
}

if (report.sources.length) {
  const [list, more] = [byId("works"), byId("more-works")];
  const extend = (limit) => {
    for (const work of report.sources.slice(list.children.length, limit)) list.append(drawWork(work));
    more.hidden = list.children.length === report.sources.length;
  };
  more.addEventListener("click", () => {
    const first = list.children.length;
    extend(first + BATCH);
    list.children[first].focus();
  });
  addEventListener("beforeprint", () => extend(Infinity));
  extend(BATCH);
}

// Last, since a link may point at anything above.
followAddress();
