// Finds the cells that an address asks for. A cell must pass every filter, by any of its values.

// For each filter, a cell's own values.
const FILTERS = {
  reader: (cell) => [cell.reader],
  rule: (cell) => (cell.broken.length ? ["any", ...cell.broken] : ["none"]),
  outcome: (cell) => [cell.outcome],
  command: (cell) => [cell.group],
  case: (cell) => [cell.case],
  fault: (cell) => [cell.fault],
  model: (cell) => [cell.model],
};

function testOf(address, names) {
  const filters = names.filter((name) => address.has(name)).map((name) => [FILTERS[name], address.getAll(name)]);
  return (cell) => filters.every(([own, wanted]) => own(cell).some((value) => wanted.includes(value)));
}

function selection(address) {
  const names = Object.keys(FILTERS);
  const pair = comparedReaders(address);
  if (pair) return comparison(address, pair, testOf(address, names.filter((name) => name !== "reader")));
  const result = searchIn(cells.filter(testOf(address, names)), address.get("search"));
  const wanted = address.getAll("reader");
  const columns = [...readers.values()].filter((reader) => !wanted.length || wanted.includes(reader.name));
  const cases = new Set(result.cells.map((cell) => cell.case)).size;
  const summary = [
    `${counted(result.cells.length, "test")} in ${counted(cases, "case")}.`,
    result.found.size < result.cells.length && "The squares that match the search are outlined.",
    result.leading.size > 0 && "The cases that test that type come first; the others merely contain it.",
  ];
  return { ...result, columns, summary: summary.filter(Boolean).join(" ") };
}
