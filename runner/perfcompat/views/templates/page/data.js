// Unpacks what page_data.py wrote.

const packed = JSON.parse(byId("data").textContent);
const { predictions, worstFirst } = packed;

// A list names its items by their places, which all come before its own.
const values = [];
for (const value of packed.values) {
  values.push(Array.isArray(value) ? value.map((place) => values[place]) : value);
}

function unpacked({ length, columns }) {
  const items = Array.from({ length }, () => ({}));
  for (const [key, { choices, numbers }] of Object.entries(columns)) {
    let at = 0;
    let value;
    for (const number of numbers) {
      if (number >= 0) value = values[choices[number]];
      for (let times = Math.max(1, -number); times; times--) items[at++][key] = value;
    }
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
const isModel = (reader) => reader.evidence !== "observed";

function byWorst(own) {
  const rank = (cell) => 2 * worstFirst.indexOf(cell.outcome) + (cell.broken.length ? 0 : 1);
  return [...own].sort((one, other) => rank(one) - rank(other));
}

// Each fault's id with its cells. The commonest comes first.
function byFault(own) {
  const groups = groupedBy(own.filter((cell) => cell.fault), (cell) => cell.fault);
  return [...groups].sort(([, one], [, other]) => other.length - one.length);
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
