// "Can perf X read what perf Y writes?", with the verdict, the cause and the fix.

const VERDICTS = { yes: "Yes", partly: "Only with some commands", no: "No", unknown: "Not known" };

const titled = (title, ...text) => element("p", {}, element("b", {}, `${title} `), ...text);

function verdictLine(verdict, evidence, remark = "") {
  return element(
    "p",
    { class: "lead" },
    element("span", { class: `verdict ${evidence} ${verdict}` }, VERDICTS[verdict]),
    ` ${evidence}${remark}`,
  );
}

// The verdict on a pipe is for a real one. The same bytes in a file can fare otherwise.
function storedRemark(own) {
  const stored = squares.get(squareName({ ...own[0], delivery: "stored" })) ?? [];
  const outcomeOf = (command) => own.find((cell) => cell.command === command)?.outcome;
  const others = stored.filter((cell) => cell.outcome !== outcomeOf(cell.command));
  if (!others.length) return null;
  const text = others.map((cell) => `${cell.command} is ${cell.outcome}`).join(", ");
  return titled("Stored in a file:", element("a", { href: addressWith({ cell: squareName(others[0]) }) }, text), ".");
}

function observedAnswer(recording, { reader, cells: own, verdict }) {
  const [{ cause, aboutFix, fix }] = own;
  const note = reader.note && ` (${reader.note})`;
  const message = own.find((cell) => cell.outcome !== "complete" && cell.output)?.output;
  const errata = distinct(own.map((cell) => cell.fault)).filter((id) => faults.get(id)?.text);
  return [
    verdictLine(verdict, "observed"),
    element("p", {}, `${reader.label}${note} ran on a real recording of ${recording.writer}:`),
    element("ul", {}, own.map((cell) => element("li", {}, element("code", {}, cell.command), `: ${cell.seen}`))),
    storedRemark(own),
    message && element("pre", { class: "output" }, message),
    cause && titled("Cause, by the model:", `${cause}.`),
    aboutFix && titled("Fix:", aboutFix),
    fix && commandBox([fix.replaceAll("$FILE", "perf.data")]),
    errata.map((id) => titled("Erratum:", faultLink(id))),
    element("p", {}, element("a", { href: addressWith({ cell: squareName(own[0]) }) }, "The cells, with commands to repeat them")),
  ];
}

function predictedFix(span, release) {
  if (span.no_fix) return [titled("Fix:", `No conversion was found: ${span.no_fix}.`)];
  if (!span.fix.length) return [];
  const loss = span.losses.length ? ` The loss: ${span.losses.join("; ")}.` : "";
  const options = span.fix.join(" ").replace("$RELEASE", release);
  return [
    titled("Fix:", `Convert the file. This release's model reads the copy.${loss}`),
    commandBox([`perfcompat convert perf.data ${options} -o converted.data`]),
  ];
}

function predictedAnswer(recording, release) {
  const span = prediction(recording, release);
  const file = recording.case ? `a real recording of ${recording.writer}` : `a file generated as ${recording.writer} writes`;
  const warns = span.notice === "other" && span.verdict === "yes" ? " It warns." : "";
  const notice = span.notice === "update" ? " It asks to update." : warns;
  const outcomes = Object.entries(span.outcomes).map(([command, outcome]) =>
    element("li", {}, element("code", {}, command), `: ${outcome.replace("-", " ")}`),
  );
  return [
    verdictLine(span.verdict, "predicted", predictions.checked.includes(release) ? "" : ", unchecked"),
    element("p", {}, `No real perf ran. The model of ${release} replayed ${file}.${notice}`),
    element("ul", {}, outcomes),
    span.cause && titled("Cause:", `${span.cause}.`),
    ...predictedFix(span, release),
  ];
}

function answerFor({ kind, writer, reader }) {
  const recording = recordingOf(kind, writer);
  if (!recording) {
    const writers = predictions.recordings.filter((each) => each.kind === kind).map((each) => each.writer);
    const known = writers.length > 5 ? `${writers[0]} and later` : writers.join(", ");
    const reason = `There is no recording of ${writer} by ${predictions.kinds[kind]}, only of ${known}.`;
    return [element("p", { class: "lead" }, VERDICTS.unknown), element("p", {}, reason)];
  }
  const seen = recording.case && observation(recording, reader);
  return seen ? observedAnswer(recording, seen) : predictedAnswer(recording, reader);
}

function showChooser(address) {
  const pair = chosenPair(address);
  byId("read-by").value = pair.reader;
  byId("written-by").value = pair.writer;
  byId("kind").value = pair.kind;
  replaceContent(byId("verdict"), answerFor(pair).flat());
  drawPicture(pair);
}

for (const release of [...releases].reverse()) {
  byId("read-by").add(new Option(`perf ${release}`, release));
  byId("written-by").add(new Option(`perf ${release}`, release));
}
for (const [kind, command] of Object.entries(predictions.kinds)) byId("kind").add(new Option(command, kind));
byId("releases").hidden = false;
byId("skip").addEventListener("click", () => byId("read-by").focus());
byId("chooser").addEventListener("change", () => {
  choosePair({ reader: byId("read-by").value, writer: byId("written-by").value, kind: byId("kind").value });
});
