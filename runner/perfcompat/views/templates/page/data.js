// The readers, faults, rows and cells, from the tables that page_data.py wrote.

const { predictions, worstFirst } = packed;

function unpacked({ length, columns }) {
  const blank = Object.fromEntries(Object.keys(columns).map((key) => [key, null]));
  const items = Array.from({ length }, () => ({ ...blank }));
  for (const [key, { values, places }] of Object.entries(columns)) {
    for (let at = 0; at < length; at++) items[at][key] = values[places[at]];
  }
  return items;
}

const readers = new Map(unpacked(packed.tables.readers).map((reader) => [reader.name, reader]));
const faults = new Map(unpacked(packed.tables.faults).map((fault) => [fault.id, fault]));
const rows = new Map(unpacked(packed.tables.rows).map((row) => [`${row.case} ${row.delivery}`, row]));
const cells = unpacked(packed.tables.cells);
for (const cell of cells) cell.row = rows.get(`${cell.case} ${cell.delivery}`);

// A square is all the cells of one reader in one row. This is its name in the address.
const squareName = (cell) => `${cell.reader} ${cell.case} ${cell.delivery}`;
const squares = groupedBy(cells, squareName);
const isOfScenario = (cell) => cell.group === "scenarios";
const isModel = (reader) => reader.evidence !== "observed";

function byWorst(own) {
  const rank = (cell) => 2 * worstFirst.indexOf(cell.outcome) + (cell.broken.length ? 0 : 1);
  return [...own].sort((one, other) => rank(one) - rank(other));
}

// Each fault's id with its cells. The worst comes first.
function byFault(own) {
  const groups = groupedBy(own, (cell) => cell.fault);
  return [...faults.keys()].filter((id) => groups.has(id)).map((id) => [id, groups.get(id)]);
}

// The class that colours some cells. It is never green if one of them breaks a rule.
function severity(own) {
  if (own.some((cell) => cell.broken.includes("no-crash"))) return "fatal";
  if (own.some((cell) => cell.broken.length)) return "broken";
  const { outcome } = byWorst(own)[0];
  if (outcome === "not run" || outcome === "not modelled") return "unknown";
  return outcome === "complete" ? "good" : "allowed";
}

const fallsShort = (cell) => severity([cell]) !== "good";
