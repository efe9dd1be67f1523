// The controls above the grid. They are set from the address, and each change goes back into it.

const sameLabel = (value) => [value, value];
const CHOICES = {
  reader: [...readers.values()].map((reader) => [reader.name, reader.label]),
  rule: [["any", "breaks any rule"], ["none", "breaks none"], ...packed.rules.map(sameLabel)],
  outcome: worstFirst.map((outcome) => [outcome, outcome === "partial" ? "data missing" : outcome]),
  command: distinct(cells.map((cell) => cell.group)).map((command) => [command, commandName(command)]),
};
const filterLists = [...document.querySelectorAll("[data-filter]")];

// Each active filter, as a link that removes it.
function chips(address) {
  const names = [...Object.keys(FILTERS), "search"].filter((name) => name !== "reader" || !comparedReaders(address));
  const links = names.flatMap((name) =>
    address.getAll(name).map((value) => {
      const others = address.getAll(name).filter((other) => other !== value);
      const label = CHOICES[name]?.find(([choice]) => choice === value)?.[1] ?? value;
      const attributes = { class: "chip", href: addressWith({ [name]: others, cell: "" }), title: "Remove" };
      return element("a", attributes, `${name}: ${label} ×`);
    }),
  );
  const isFiltered = links.length > 0 || comparedReaders(address);
  return [...links, isFiltered && element("a", { href: cellsAddress({}) }, "Show everything")];
}

function showOwnFaults(chosen, address) {
  const found = byFault(chosen).filter(([id]) => !faults.get(id).deliberate);
  const details = byId("own-faults");
  details.hidden = found.length === 0 || Boolean(comparedReaders(address));
  details.querySelector("summary").textContent = `These tests show ${counted(found.length, "distinct fault")}.`;
  const items = found.map(([id, own]) => {
    const link = element("a", { href: addressWith({ fault: id, cell: "" }) }, counted(own.length, "test"));
    return element("li", {}, faultLink(id), ": ", link);
  });
  replaceContent(details.querySelector("ul"), items);
}

function showControls(address) {
  for (const list of filterLists) {
    const wanted = address.getAll(list.dataset.filter);
    for (const box of list.querySelectorAll("input")) box.checked = wanted.includes(box.value);
    // A comparison chooses its two readers itself.
    list.querySelector("fieldset").disabled = list.dataset.filter === "reader" && Boolean(comparedReaders(address));
  }
  for (const name of ["compare", "with"]) byId(name).value = readers.has(address.get(name)) ? address.get(name) : "";
  byId("change").value = address.get("change") ?? "";
  byId("change").parentElement.hidden = !comparedReaders(address);
}

function showCells(address) {
  const chosen = selection(address);
  replaceContent(byId("chosen"), chips(address));
  byId("count").textContent = chosen.summary;
  replaceContent(byId("totals"), chosen.changeOf && totalsOf(chosen.columns));
  byId("legend").hidden = Boolean(chosen.changeOf);
  showOwnFaults([...chosen.found], address);
  drawGrid(chosen);
}

for (const list of filterLists) {
  const name = list.dataset.filter;
  const boxes = CHOICES[name].map(([value, label]) =>
    element("label", {}, element("input", { type: "checkbox", name, value }), label),
  );
  replaceContent(list.querySelector("fieldset"), boxes);
  list.addEventListener("change", () => {
    go(addressWith({ [name]: [...list.querySelectorAll(":checked")].map((box) => box.value) }));
  });
}

for (const name of ["compare", "with"]) {
  for (const [value, label] of [["", "no reader"], ...CHOICES.reader]) byId(name).add(new Option(label, value));
}
for (const [direction, { noun }] of Object.entries(DIRECTIONS)) byId("change").add(new Option(`only ${noun}s`, direction));
// Each arrow key changes a list, so only the first choice gets an entry in the browser's history.
byId("comparison").addEventListener("change", ({ target }) => {
  go(addressWith({ [target.id]: target.value }), { replace: currentAddress().has(target.id) });
});

// An open list covers part of the grid, so it closes when the visitor turns to something else.
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, (event) => {
    // A click on a label moves the focus to the view for a moment, before the box gets it.
    if (type === "focusin" && event.target.matches("section")) return;
    for (const list of filterLists) list.open &&= list.contains(event.target);
  });
}
byId("filters").addEventListener("keydown", (event) => {
  const list = event.target.closest("details");
  if (event.key !== "Escape" || !list) return;
  list.open = false;
  list.querySelector("summary").focus();
});

const SEARCHED_VIEWS = ["cells", "faults"];
byId("search").addEventListener("input", () => {
  const address = currentAddress();
  const search = byId("search").value;
  if (SEARCHED_VIEWS.includes(address.get("view"))) go(addressWith({ search }), { replace: address.has("search") });
  else go(cellsAddress({ search }));
});
byId("search-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const isOfFaults = currentAddress().get("view") === "faults";
  (isOfFaults ? byId("faults").querySelector("summary, a") : byId("grid").querySelector(SQUARES))?.focus();
});
