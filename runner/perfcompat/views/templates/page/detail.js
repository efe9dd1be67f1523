// An open square: for each command, what was expected and seen, the rules, and how to repeat it.

const CLASSES = { future: "is well-formed, but has something that no perf release knows yet" };

function facts(pairs) {
  const given = pairs.filter(([, content]) => content && content.length !== 0);
  return element("dl", {}, given.flatMap(([name, content]) => [element("dt", {}, name), element("dd", {}, content)]));
}

const paragraphs = (lines) => lines.map((line) => element("p", {}, explained(line)));

// `cell.seen` begins with `cell.words`, which become the link.
const seenLine = (cell) => element("p", {}, termLink(cell.outcome, cell.words), explained(cell.seen.slice(cell.words.length)));

function cellSection(cell, isOpen) {
  const reader = readers.get(cell.reader);
  const fault = faults.get(cell.fault);
  const read = isOfScenario(cell) ? `(${reader.shell} && ${cell.read})` : cell.read.replaceAll("$FILE", cell.row.file);
  const lines = [reader.fetch, cell.write, read];
  const breaches = cell.broken.map((rule, place) => element("p", {}, element("b", {}, termLink(rule)), `: ${cell.breaches[place]}`));
  const judged = paragraphs(cell.judged);
  const sign = cell.broken.length ? "✕ " : "";
  const title = element("span", { class: `sample ${severity([cell])}` }, `${sign}${cell.words}`);
  return element(
    "details",
    { class: "cell", "data-command": cell.command, ...(isOpen ? { open: "" } : {}) },
    element("summary", {}, element("b", {}, cell.title), " ", title),
    facts([
      ["Expected", cell.expected],
      [isModel(reader) ? "Predicted" : "Seen", [seenLine(cell), ...paragraphs(cell.mismatches)]],
      ["Messages", cell.output && element("pre", { class: "output" }, cell.output)],
      ["Breaks", breaches],
      [termLink("gap", "Declared unsupported"), cell.gap],
      [fault?.deliberate ? "On purpose" : "Fault", fault?.text && [faultLink(fault.id), element("p", {}, prose(fault.text))]],
      [termLink("model", "Model predicts"), cell.model && `${cell.predicted}${cell.model === "disagrees" ? ", which disagrees" : ""}`],
      [termLink("judged", "Checked"), judged.length > 2 ? element("details", {}, element("summary", {}, `${judged.length} kinds of line`), judged) : judged],
      ["Repeat it", cell.read && commandBox(lines)],
    ]),
  );
}

// The commands that the address asks for come first, and no other is open.
function squareDetail(own, { found }) {
  const [{ row, cause, aboutFix, fix, write }] = own;
  const reader = readers.get(own[0].reader);
  const wanted = own.some((cell) => found.has(cell)) ? own.filter((cell) => found.has(cell)) : own;
  const sorted = distinct([...byWorst(wanted), ...byWorst(own)]);
  return [
    element("h2", { id: "detail-title" }, `${row.case} (`, termLink("delivery", row.deliveryName), ") in ", explained(reader.label)),
    element("p", {}, explained(`${row.about} The file ${CLASSES[row.class] ?? `is ${row.class}`}.`)),
    element("p", { class: "faint" }, termLink("predicted", reader.evidence), reader.note && `; ${reader.note}`),
    row.holds.length > 0 &&
      element("details", { class: "faint" }, element("summary", {}, "Its record types and features"), row.holds.join(", ")),
    facts([
      ["Cause", cause && ["According to the ", termLink("model"), ...explained(`, ${cause}.`)]],
      ["Fix", aboutFix && [aboutFix, fix && commandBox([write, fix.replaceAll("$FILE", row.file)])]],
    ]),
    ...sorted.map((cell, place) => cellSection(cell, place === 0 || (wanted.includes(cell) && fallsShort(cell)))),
    element("p", { class: "faint" }, prose(
      "Run the commands in bash, in an empty directory, with perfcompat installed or its `build/` on PATH. " +
      "`perfcompat run` starts a reader in the same environment as the tests. It also accepts the path of your own build.",
    )),
  ];
}

let openSquare = null;

function showDetail(address) {
  const own = squares.get(address.get("cell"));
  const dialog = byId("detail");
  if (own) {
    replaceContent(byId("detail-body"), squareDetail(own, selection(address)));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  } else if (dialog.open) {
    dialog.close();
    if (address.get("view") === "cells") revealSquare(openSquare);
  }
  openSquare = address.get("cell");
}

// If the square was opened here, closing it goes back, so that Back does not open it again.
function closeDetail() {
  if (history.state?.hasOpenedSquare) history.back();
  else go(addressWith({ cell: "" }), { replace: true });
}

byId("close").addEventListener("click", closeDetail);
byId("detail").addEventListener("cancel", (event) => {
  // The dialog closes when the address has changed.
  event.preventDefault();
  closeDetail();
});
