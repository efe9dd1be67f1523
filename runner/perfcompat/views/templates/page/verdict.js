// Whether one release reads another's recording, in words: the verdict, the cause and what helps.

// What is read, for the kinds of recording that are not a plain file.
const OBJECTS = { pipe: "this live pipe", stored: "this saved pipe", threads: "this directory" };
// A pipe and the same bytes in a file can give different results, so each answer mentions the other.
const COUNTERPARTS = { pipe: ["stored", "Saved to a file first:"], stored: ["pipe", "Piped straight in:"] };

const titled = (title, ...text) => element("p", {}, element("b", {}, `${title} `), ...text);
const conditionOf = (kind) => (kind === "z" ? ", if it is built with zstd" : "");

function sentenceOf({ verdict, outcomes, evidence }, { kind, reader }) {
  const object = OBJECTS[kind] ?? "this file";
  const failing = Object.keys(outcomes).filter((command) => outcomes[command] !== "complete");
  const sentence = {
    yes: `can read ${object}${conditionOf(kind)}`,
    partly: `can read ${object} with perf script${conditionOf(kind)}, but not with perf ${listed(failing)}`,
    no: `cannot read ${object}`,
    unknown: `may or may not read ${object}`,
  }[verdict];
  return `perf ${reader} ${sentence}${evidence === "predicted" ? " (predicted)" : ""}`;
}

const headline = (style, text) => element("p", { class: `lead verdict ${style}` }, text);

function linkedAnswer(pair) {
  const answer = answerOf(recordingOf(pair.kind, pair.writer), pair.reader);
  return element("a", { href: pairAddress(pair) }, sentenceOf(answer, pair));
}

const commandItem = (name, text) => element("li", {}, element("code", {}, name), ": ", text);

function observedEvidence({ writer }, { reader, asked, others }) {
  const message = asked.find((cell) => cell.outcome !== "complete" && cell.output)?.output;
  const note = reader.note && ` (${reader.note})`;
  return [
    titled("Observed:", `${reader.label}${note} ran on a real recording of perf ${writer}.`),
    element("ul", {}, asked.map((cell) => commandItem(cell.title, explained(cell.seen)))),
    message && element("pre", { class: "output" }, message),
    others.filter((cell) => cell.broken.length).map((cell) =>
      titled("Another command:", element("code", {}, cell.title), explained(`: ${cell.seen}.`)),
    ),
  ].flat();
}

function observedAdvice({ asked, others }) {
  const [{ cause, aboutFix, fix }] = asked;
  const known = byFault([...asked, ...others]).map(([id]) => faults.get(id)).filter((fault) => fault.text);
  const cellsLink = addressWith({ cell: squareName(asked[0]), command: asked.map((cell) => cell.group) });
  return [
    aboutFix && titled("Fix:", aboutFix),
    fix && commandBox([fix.replaceAll("$FILE", "perf.data")]),
    cause && titled("Cause:", "According to the ", termLink("model"), explained(`, ${cause}.`)),
    ...known.map((fault) => titled(fault.deliberate ? "On purpose:" : "Fault:", faultLink(fault.id))),
    element("p", {}, element("a", { href: cellsLink }, "These runs, with commands to repeat them")),
  ];
}

function predictedEvidence(recording, span, release) {
  const file = recording.case ? `a real recording of perf ${recording.writer}` : `a file generated the way perf ${recording.writer} writes it`;
  const warns = span.notice === "other" && span.verdict === "yes" ? " It warns." : "";
  const notice = span.notice === "update" ? " It asks to update." : warns;
  const unchecked = predictions.checked.includes(release) ? "" : " That model is unchecked: it was never compared with a real perf.";
  const outcomes = Object.entries(span.outcomes).map(([command, outcome]) =>
    commandItem(`perf ${command}`, termLink(outcome.replace("-", " "))),
  );
  return [
    titled("Predicted:", "No real perf ran. A ", termLink("model"), ` of perf ${release} replayed ${file}.${notice}${unchecked}`),
    element("ul", {}, outcomes),
  ];
}

function predictedAdvice(span, release) {
  const loss = span.losses.length ? ` What the conversion loses: ${span.losses.join("; ")}.` : "";
  const options = span.fix.join(" ").replace("$RELEASE", release);
  return [
    span.no_fix && titled("Fix:", `No conversion was found that helps: ${span.no_fix}.`),
    options && titled("Fix:", `Convert the file. This release's model reads the converted copy.${loss}`),
    options && commandBox([`perfcompat convert perf.data ${options} -o converted.data`]),
    span.cause && titled("Cause:", explained(`${span.cause}.`)),
  ];
}

function otherReaders(recording) {
  const good = releases.filter((release) => answerOf(recording, release).verdict === "yes");
  if (!good.length) return element("p", {}, "No release is known to read it.");
  // Consecutive good releases all have the same number of bad releases before them.
  const runs = [...groupedBy(good, (release) => releases.indexOf(release) - good.indexOf(release)).values()];
  const spans = runs.map((run) => {
    if (run.at(-1) === releases.at(-1)) return `${run[0]} or later`;
    return run.length > 1 ? `${run[0]} to ${run.at(-1)}` : run[0];
  });
  const seen = good.filter((release) => observation(recording, release));
  const evidence = seen.length < good.length ? `observed for ${listed(seen)}, and otherwise predicted` : "observed";
  return titled(`Read it with perf ${spans.join(", or ")}${conditionOf(recording.kind)}.`, `That is ${seen.length ? evidence : "predicted"}.`);
}

function conditions(pair, { verdict }) {
  if (pair.kind === "z" && verdict !== "no") {
    const text = "perf drops the compressed samples without a warning. `perf version --build-options` shows whether yours has zstd.";
    return titled("Without zstd:", prose(text));
  }
  const [kind, title] = COUNTERPARTS[pair.kind] ?? [];
  return kind && titled(title, linkedAnswer({ ...pair, kind }), ".");
}

function withoutRecording(pair) {
  const { kind, writer } = pair;
  const [command, since] = [predictions.kinds[kind], predictions.since[kind]];
  const isOlder = (release) => releases.indexOf(release) < releases.indexOf(writer);
  if (since && since !== writer && !isOlder(since)) {
    return [headline("unknown", `perf ${writer} has no ${command}`), element("p", {}, `It was added in perf ${since}.`)];
  }
  const writers = releases.filter((release) => recordingOf(kind, release));
  const nearest = [writers.findLast(isOlder), writers.find((release) => !isOlder(release))].filter(Boolean);
  return [
    headline("unknown", `No file from ${command} of perf ${writer} was tested`),
    element("p", {}, "These are the nearest releases whose files were tested."),
    ...nearest.map((release) => titled(`Recorded with perf ${release}:`, linkedAnswer({ ...pair, writer: release }), ".")),
  ];
}

function verdictFor(pair) {
  if (!isKnownPair(pair)) return [element("p", {}, `Choose from the lists, which go from perf ${releases[0]} to ${releases.at(-1)}.`)];
  const recording = recordingOf(pair.kind, pair.writer);
  if (!recording) return withoutRecording(pair);
  const answer = answerOf(recording, pair.reader);
  const isObserved = answer.evidence === "observed";
  return [
    headline(`${answer.evidence} ${answer.verdict}`, sentenceOf(answer, pair)),
    answer.verdict !== "yes" && otherReaders(recording),
    conditions(pair, answer),
    ...(isObserved ? observedEvidence(recording, answer) : predictedEvidence(recording, answer, pair.reader)),
    ...(isObserved ? observedAdvice(answer) : predictedAdvice(answer, pair.reader)),
  ];
}
