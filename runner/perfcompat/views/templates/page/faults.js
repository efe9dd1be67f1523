// The list of faults, which the address narrows and sorts. page_faults.py gives them worst first.

function faultTitle(fault) {
  // A title without an erratum quotes a reader's message, in which a backtick means nothing.
  return fault.text ? prose(fault.title) : [fault.title];
}

function faultLink(id, text = faultTitle(faults.get(id))) {
  return element("a", { href: addressWith({ view: "faults", fault: id }, "") }, text);
}

let faultCells = null;
function cellsOfFault(fault) {
  faultCells ??= groupedBy(cells, (cell) => cell.fault);
  return faultCells.get(fault.id) ?? [];
}

function faultDetails(fault) {
  const runs = [...groupedBy(cellsOfFault(fault), (cell) => cell.reader)].flatMap(([name, own], place) => [
    place > 0 && "; ",
    element("a", { href: cellsAddress({ fault: fault.id, reader: name }) }, `${own.length} with ${readers.get(name).label}`),
  ]);
  const rows = [
    ...fault.facts.map(([heading, text]) => [heading, prose(text)]),
    ["Reproducer", fault.reproduction && [commandBox([fault.reproduction]), fault.prints]],
    ...fault.steps.map(([heading, command]) => [heading, commandBox([command])]),
    ["Failing runs", runs],
    ["Link", faultLink(fault.id, fault.id)],
  ];
  return [element("p", {}, prose(fault.text)), facts(rows)];
}

function faultEntry(fault, isNamed, reader) {
  const about = fault.deliberate ? fault.summary : `Trigger: ${reachFor(fault, reader)}; ${fault.summary}`;
  const summary = element("summary", {}, element("h3", {}, faultTitle(fault)), element("small", {}, about));
  const details = element("details", isNamed ? { open: "" } : {}, summary);
  const fill = () => details.children.length === 1 && details.append(...faultDetails(fault));
  if (isNamed) fill();
  summary.addEventListener("click", fill);
  return element("article", { id: `fault-${fault.id}`, class: isNamed ? "named" : "", tabindex: -1 }, details);
}

function searchedFaultText(fault) {
  const messages = distinct(cellsOfFault(fault).flatMap((cell) => [cell.case, cell.output]));
  const own = [fault.id, fault.title, fault.text, fault.facts.flat(), fault.reproduction, fault.prints];
  return plainWords([...own, ...messages].join(" "));
}

const reachFor = (fault, reader) => (fault.futureFor.includes(reader) ? "future" : fault.reach);

function faultTest(address) {
  const [reader, reach, change] = ["reader", "reach", "change"].map((name) => address.get(name));
  const words = plainWords(address.get("search") ?? "").split(" ").filter(Boolean);
  const readersOf = (fault) => ({ new: fault.newIn, fixed: fault.fixedIn })[change] ?? fault.readers;
  return (fault) =>
    (reader ? readersOf(fault).includes(reader) : readersOf(fault).length > 0) &&
    (!reach || reach === reachFor(fault, reader)) &&
    words.every((word) => (fault.searched ??= searchedFaultText(fault)).includes(word));
}

const FAULT_ORDERS = new Map([
  ["newest", (one, other) => other.firstBad.localeCompare(one.firstBad, "en", { numeric: true })],
  ["place", (one, other) => !one.file - !other.file || one.file.localeCompare(other.file)],
  ["id", (one, other) => one.id.localeCompare(other.id)],
]);

function showFaults(address) {
  const unknown = [];
  for (const list of byId("fault-filters").elements) {
    list.value = address.get(list.name) ?? "";
    if (list.selectedIndex < 0) unknown.push(address.get(list.name));
  }
  const named = address.get("fault");
  if (named && !faults.has(named)) unknown.push(named);
  const found = [...faults.values()].filter(faultTest(address));
  const reaches = [...byId("fault-filters").elements.reach.options].map((option) => option.value);
  const reachRank = (fault) => reaches.indexOf(reachFor(fault, address.get("reader")));
  found.sort((one, other) => reachRank(one) - reachRank(other) || one.harmRank - other.harmRank);
  if (FAULT_ORDERS.has(address.get("sort"))) found.sort(FAULT_ORDERS.get(address.get("sort")));
  const [real, deliberate] = [found.filter((each) => !each.deliberate), found.filter((each) => each.deliberate)];
  const complaint = unknown.length ? `These results have no "${unknown.join('" and no "')}". ` : "";
  byId("fault-count").textContent = `${complaint}${counted(real.length, "fault")}.`;
  const entries = (own) => own.map((fault) => faultEntry(fault, fault.id === named, address.get("reader")));
  const heading = deliberate.length > 0 && element("h2", {}, "What perf does on purpose");
  replaceContent(byId("faults"), entries(real), heading, entries(deliberate));
}

byId("fault-filters").addEventListener("change", ({ target }) => go(addressWith({ [target.name]: target.value, fault: "" })));
