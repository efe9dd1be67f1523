// The list of faults, each with links to its cells.

function faultLink(id) {
  return element("a", { href: addressWith({ view: "faults", fault: id }, "") }, prose(faults.get(id).title));
}

function faultEntry(id, own) {
  const { title, text } = faults.get(id);
  const links = [...groupedBy(own, (cell) => cell.reader)].flatMap(([name, ofReader], place) => [
    place > 0 && "; ",
    element("a", { href: cellsAddress({ fault: id, reader: name }) }, `${readers.get(name).label}, ${counted(ofReader.length, "cell")}`),
  ]);
  const isPredicted = own.every((cell) => isModel(readers.get(cell.reader)));
  return element(
    "article",
    { id: `fault-${id}`, tabindex: -1 },
    element("h3", {}, text ? prose(title) : title, " ", element("small", {}, text ? id : "no erratum")),
    text && element("p", {}, prose(text)),
    element("p", {}, `Breaks ${distinct(own.flatMap((cell) => cell.broken)).join(", ")}. `, isPredicted ? "Predicted for " : "In ", links, "."),
  );
}

function showFaults(address) {
  if (!byId("faults").hasChildNodes()) {
    const entries = byFault(cells).map(([id, own]) => faultEntry(id, own));
    replaceContent(byId("faults"), entries.length ? entries : "No cell breaks a rule.");
  }
  for (const entry of byId("faults").children) entry.classList.toggle("named", entry.id === `fault-${address.get("fault")}`);
}
