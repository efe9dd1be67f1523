// What is known of one release reading another's recording: an observation, or else a prediction.

const { releases } = predictions;
const realReaders = new Map([...readers.values()].filter((r) => r.release).map((r) => [r.release, r]));

// `outcomes` gives each command's outcome.
function verdictOf(outcomes) {
  const all = Object.values(outcomes);
  if (all.includes("not run") || all.includes("not-modelled")) return "unknown";
  if (all.every((outcome) => outcome === "complete")) return "yes";
  // Without the main command, perf report's "no samples" on a file of counters proves nothing.
  return outcomes.script === "complete" ? "partly" : "no";
}

function recordingOf(kind, writer) {
  return predictions.recordings.find((each) => each.kind === kind && each.writer === writer);
}

// The models replay only these commands, so only these decide an observed answer too.
function askedCommands(recording) {
  return Object.keys(recording.readers[0].outcomes).map((command) => (command === "stat report" ? "counters" : command));
}

function observation(recording, release) {
  const reader = realReaders.get(release);
  const deliveries = recording.kind === "stored" ? ["stored"] : ["file", "pipe", "dir"];
  const row = deliveries.map((delivery) => rows.get(`${recording.case} ${delivery}`)).find(Boolean);
  // A user's own case may have the same name, and be another recording.
  if (!reader || row?.writer !== recording.writer) return null;
  const own = squares.get(`${reader.name} ${row.case} ${row.delivery}`) ?? [];
  const asked = askedCommands(recording).map((command) => own.find((cell) => cell.command === command));
  if (asked.some((cell) => !cell || cell.outcome === "not run")) return null;
  const outcomes = Object.fromEntries(asked.map((cell) => [cell.title.replace("perf ", ""), cell.outcome]));
  const others = own.filter((cell) => !asked.includes(cell));
  return { evidence: "observed", verdict: verdictOf(outcomes), outcomes, reader, asked, others };
}

function prediction(recording, release) {
  const place = releases.indexOf(release);
  const span = recording.readers.find((each) => place <= releases.indexOf(each.last));
  return { ...span, evidence: "predicted", verdict: verdictOf(span.outcomes) };
}

const answerOf = (recording, release) => observation(recording, release) ?? prediction(recording, release);

const asksForPair = (address) => ["written-by", "kind", "read-by"].some((name) => address.has(name));

// At first the chooser shows the newest writer, and the newest real perf that cannot read it.
function chosenPair(address) {
  const newest = recordingOf("file", releases.at(-1));
  const failing = releases.filter((release) => prediction(newest, release).verdict === "no");
  const usual = failing.findLast((release) => realReaders.has(release)) ?? failing.at(-1);
  return {
    kind: address.get("kind") || "file",
    writer: address.get("written-by") || releases.at(-1),
    reader: address.get("read-by") || usual,
  };
}

function isKnownPair({ kind, writer, reader }) {
  return Object.hasOwn(predictions.kinds, kind) && releases.includes(writer) && releases.includes(reader);
}

function pairAddress({ kind, writer, reader }) {
  return addressWith({ view: "answers", "read-by": reader, "written-by": writer, kind }, "");
}
