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

function observation(recording, release) {
  const reader = realReaders.get(release);
  const row = [...rows.values()].find((each) => each.case === recording.case);
  // A user's own case may have the same name, and be another recording.
  if (!reader || row?.writer !== recording.writer) return null;
  const own = squares.get(`${reader.name} ${row.case} ${row.delivery}`) ?? [];
  if (!own.some((cell) => cell.command === reader.main && cell.outcome !== "not run")) return null;
  const outcomes = Object.fromEntries(own.map((cell) => [cell.command, cell.outcome]));
  return { reader, cells: own, verdict: verdictOf(outcomes) };
}

function prediction(recording, release) {
  const place = releases.indexOf(release);
  const span = recording.readers.find((each) => place <= releases.indexOf(each.last));
  return { ...span, verdict: verdictOf(span.outcomes) };
}

// At first the chooser shows the newest writer, and the newest real perf that cannot read it.
function chosenPair(address) {
  const given = (name, allowed) => (allowed.includes(address.get(name)) ? address.get(name) : "");
  const kind = given("kind", Object.keys(predictions.kinds)) || "file";
  const writer = given("written-by", releases) || releases.at(-1);
  const newest = recordingOf("file", releases.at(-1));
  const failing = releases.filter((release) => prediction(newest, release).verdict === "no");
  const usual = failing.findLast((release) => realReaders.has(release)) ?? failing.at(-1);
  return { kind, writer, reader: given("read-by", releases) || usual };
}

function choosePair({ kind, writer, reader }, options) {
  go(addressWith({ view: "answers", "read-by": reader, "written-by": writer, kind }), options);
}
