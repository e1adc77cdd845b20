
// Paper cannot be clicked, so there all that the panel would say stands under the value.

const printedLine = (...content) => el("p", { class: "printed", dir: "auto" }, content);

const printedQuote = (words, grounding, address, context) =>
  [words && `“${words}” `, address && [sourceName(address, context), ". "], `${QUOTE_CHECKS[grounding][1]}.`];

function printedClaim(claim) {
  const { adversary } = claim;
  return [
    printedLine(`C${claim.id}, ${claim.verdict}. `, printedQuote(claim.source_quote, claim.grounding, claim.source_url, claim.context)),
    claim.other_sources?.map((other) => printedLine(`“${other.source_quote}” `, sourceName(other.source_url))),
    claim.cautions?.map((caution) => printedLine(caution.text)),
    adversary?.reasoning && printedLine(`Adversary: ${adversary.reasoning}`),
    adversary?.evidence && printedLine("The adversary’s evidence: ",
      printedQuote(adversary.evidence, evidenceCheck(adversary), evidenceSource(claim), adversary.context)),
    adversary?.facts?.map((it) => !it.is_supported && printedLine(`No support was found for: ${it.fact}`)),
    adversary?.downgrade && printedLine(setAside(adversary)),
  ];
}

const printedValue = (value) => [value.correction && printedLine(correctionText(value.correction)), claimsOn(value).map(printedClaim)];

const printedRow = (row) => [
  printedLine([`E${row.id}`, ...row.sources.flatMap((url) => (worksByUrl.has(url) ? `S${worksByUrl.get(url).id}` : []))].join(" · ")),
  row.marks?.map((text) => printedLine(text)),
];

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((memo) => (memo.open = true)));
