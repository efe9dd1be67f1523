// Reads an address that somebody else wrote. The visitor is told if anything in it is replaced or unknown.

const RELEASE = /^(?:perf[- ]?|v)?((\d+\.\d+).*)$/;

// Each of these gives the page's own spelling of a value, or nothing if there is no such thing.
const among = (has) => (value) => (has(value) ? value : null);
const oneOf = (values) => among((value) => values.includes(value));
const choiceOf = (name) => oneOf(CHOICES[name].map(([value]) => value));
const releaseNamed = (text) => oneOf(releases)(RELEASE.exec(text)?.[2]);

function readerNamed(text) {
  const named = readers.get(text) ?? [...readers.values()].find((reader) => reader.label === text);
  return (named ?? realReaders.get(RELEASE.exec(text)?.[2]))?.name;
}

function squareNamed(text) {
  const words = text.split(" ");
  return among((name) => squares.has(name))([readerNamed(words.slice(0, -2).join(" ")), ...words.slice(-2)].join(" "));
}

// For each view, the names that it reads, with what they stand for. showFaults checks its own.
const SPELLINGS = {
  answers: {
    "read-by": ["release", releaseNamed],
    "written-by": ["release", releaseNamed],
    kind: ["way of recording", oneOf(Object.keys(predictions.kinds))],
  },
  scorecards: {},
  cells: {
    ...Object.fromEntries(["reader", "compare", "with"].map((name) => [name, ["reader", readerNamed]])),
    ...Object.fromEntries(["rule", "outcome", "command"].map((name) => [name, [name, choiceOf(name)]])),
    case: ["case", oneOf([...rows.values()].map((row) => row.case))],
    fault: ["fault", among((id) => faults.has(id))],
    change: ["kind of change", oneOf(Object.keys(DIRECTIONS))],
  },
  faults: {},
  glossary: { term: ["term", among((name) => glossaryEntries.has(name))] },
};
const viewOf = (address) => oneOf(Object.keys(SPELLINGS))(address.get("view")) ?? "answers";

// A point release stands for its series, but it may not be the one that ran.
function otherVersion(text) {
  const [, version, series] = RELEASE.exec(text.replace(/(?<=\d) .*/, "")) ?? [];
  const shown = realReaders.get(series)?.version ?? series;
  return [series, shown].includes(version) ? "" : `The link names perf ${version}, but these results are for upstream ${shown}.`;
}

function understood(given) {
  const known = { view: ["view", oneOf(Object.keys(SPELLINGS))], cell: ["cell", squareNamed], ...SPELLINGS[viewOf(given)] };
  const address = new URLSearchParams();
  const remarks = [];
  for (const [name, text] of [...given].filter(([, value]) => value)) {
    const [noun, spelled] = Object.hasOwn(known, name) ? known[name] : [];
    const value = noun ? spelled(text) : text;
    if (!value) remarks.push(`The link names the ${noun} "${text}", which this page does not have.`);
    else if (value !== text) remarks.push(otherVersion(text));
    address.append(name, value ?? text);
  }
  return { address, remarks: distinct(remarks.filter(Boolean)) };
}
