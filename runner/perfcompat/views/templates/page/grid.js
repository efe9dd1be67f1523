// The table of squares. Only one square takes the Tab key; the arrow keys reach the others.

// This many rows are added between two frames, so that typing never waits for the whole table.
const ROWS_AT_A_TIME = 60;
// A scenario has dozens of commands, of which a square names this many.
const MOST_NAMED = 8;
const SQUARES = "a[data-square]";
// In the grid, the Tab key skips links to the glossary.
const UNTABBED = { tabindex: -1 };
let nextFrame = 0;
let addMoreRows = null;

// The commands that a square stands for, unless that is all of them.
function caption(own) {
  const failing = own.filter(fallsShort);
  const named = failing.length ? failing : own;
  const nameOf = (cell) => (isOfScenario(cell) ? cell.command : cell.title.replace(/^perf /, ""));
  const commands = named.length < squares.get(squareName(own[0])).length ? named.map(nameOf) : [];
  // "complete" alone would not tell what is wrong.
  const rules = own.every((cell) => cell.outcome === "complete") ? own.flatMap((cell) => cell.broken) : [];
  return distinct([...firstOf(commands), ...rules]).join(", ");
}

function firstOf(items) {
  return items.length > MOST_NAMED ? [...items.slice(0, MOST_NAMED), `and ${items.length - MOST_NAMED} more`] : items;
}

function plainLook(own) {
  const sign = own.some((cell) => cell.broken.length) ? "✕ " : "";
  return { style: severity(own), heading: sign + byWorst(own)[0].words, lines: [caption(own)].filter(Boolean) };
}

function squareOf(own, { base, changeOf }, isFound) {
  if (!own) return element("td");
  const reader = readers.get(own[0].reader);
  const name = squareName(own[0]);
  const attributes = {
    href: `${base}&cell=${encodeURIComponent(name)}`,
    tabindex: -1,
    "data-square": name,
    "data-commands": own.map((cell) => cell.command).join(" "),
    ...(changeOf && { "data-reader": reader.label + (isModel(reader) ? `, ${reader.evidence}` : "") }),
  };
  const { style, heading, lines } = changeOf ? comparedLook(own, changeOf) : plainLook(own);
  const link = element("a", attributes, heading, firstOf(lines).map((line) => element("small", {}, line)));
  return element("td", { class: [style, isModel(reader) && "model", isFound && "found"].filter(Boolean).join(" ") }, link);
}

function rowOf(row, own, layout, isFirstOfCase) {
  const byReader = groupedBy(own, (cell) => cell.reader);
  const about = isFirstOfCase && element("span", {}, explained(row.about, UNTABBED));
  const isFound = (cell) => layout.found.has(cell);
  const isFoundInPart = !own.every(isFound);
  const squaresInRow = layout.columns.map(({ name }) =>
    squareOf(byReader.get(name), layout, isFoundInPart && byReader.get(name)?.some(isFound)),
  );
  return element("tr", {}, element("th", { scope: "row" }, row.case, element("small", {}, ` ${row.deliveryName}`), about), squaresInRow);
}

function addRows(waiting, layout, rowBefore) {
  clearTimeout(nextFrame);
  const body = element("tbody");
  const headingOf = (row) => layout.sections?.get(row).heading ?? row.group;
  let previous = rowBefore;
  for (const [row, own] of waiting.slice(0, ROWS_AT_A_TIME)) {
    if (!previous || headingOf(row) !== headingOf(previous)) {
      const title = element("th", { colspan: layout.columns.length + 1 }, element("span", {}, headingOf(row)));
      body.append(element("tr", { class: "group" }, title));
    }
    body.append(rowOf(row, own, layout, row.case !== previous?.case));
    previous = row;
  }
  byId("grid").append(body);
  const rest = waiting.slice(ROWS_AT_A_TIME);
  byId("grid").setAttribute("aria-busy", rest.length > 0);
  addMoreRows = rest.length ? () => addRows(rest, layout, previous) : null;
  if (addMoreRows) nextFrame = setTimeout(addMoreRows);
}

// Gives the square the focus, and scrolls only if it is out of sight.
function revealSquare(name) {
  const find = () => byId("grid").querySelector(`[data-square="${CSS.escape(name)}"]`);
  while (!find() && addMoreRows) addMoreRows();
  const link = find();
  if (!link) return;
  link.focus({ preventScroll: true });
  const { left, top, width, height } = link.getBoundingClientRect();
  const isInSight = link.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  if (!isInSight) link.scrollIntoView({ block: "center", inline: "nearest" });
}

// In a scrolling frame, the headings stick to the frame and not the window. So it scrolls only if it is too narrow.
function fitFrame() {
  const frame = byId("grid-frame");
  frame.classList.toggle("scrolls", byId("grid").offsetWidth > frame.offsetWidth);
}

function drawGrid(chosen) {
  const { columns, leading, sections, changeOf } = chosen;
  const heads = columns.map((reader) =>
    element("th", { scope: "col", title: reader.note }, explained(reader.label, UNTABBED), element("small", {}, reader.evidence)),
  );
  const head = element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Case"), heads));
  replaceContent(byId("grid"), chosen.cells.length > 0 && head);
  byId("grid").style.setProperty("--columns", columns.length);
  byId("grid").classList.toggle("comparing", Boolean(changeOf));
  const byRow = groupedBy(chosen.cells, (cell) => cell.row);
  const shown = [...rows.values()].filter((row) => byRow.has(row)).sort((one, other) => leading.has(other) - leading.has(one));
  if (sections) shown.sort((one, other) => sections.get(one).place - sections.get(other).place);
  addRows(shown.map((row) => [row, byRow.get(row)]), { ...chosen, base: addressWith({ cell: "" }) }, null);
  byId("grid").querySelector(SQUARES)?.setAttribute("tabindex", 0);
  fitFrame();
}

function neighbour(link, key) {
  const { cellIndex } = link.parentElement;
  const row = link.closest("tr");
  const beside = [...row.querySelectorAll(SQUARES)];
  const column = [...byId("grid").querySelectorAll(`td:nth-child(${cellIndex + 1}) a`)];
  const place = column.indexOf(link);
  const all = [...byId("grid").querySelectorAll(SQUARES)];
  const rowAbove = all[all.indexOf(beside[0]) - 1];
  const rowBelow = all[all.indexOf(beside.at(-1)) + 1];
  const inSameColumn = (other) => other?.closest("tr").cells[cellIndex].querySelector(SQUARES) ?? other;
  return {
    ArrowLeft: beside[beside.indexOf(link) - 1],
    ArrowRight: beside[beside.indexOf(link) + 1],
    ArrowUp: inSameColumn(rowAbove),
    ArrowDown: inSameColumn(rowBelow),
    PageUp: column[Math.max(0, place - 10)],
    PageDown: column[Math.min(column.length - 1, place + 10)],
    Home: all[0],
    End: all.at(-1),
  }[key];
}

byId("grid").addEventListener("keydown", (event) => {
  const next = !event.altKey && event.target.matches(SQUARES) && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
});

byId("grid").addEventListener("focusin", (event) => {
  if (!event.target.matches(SQUARES)) return;
  byId("grid").querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  event.target.setAttribute("tabindex", 0);
});

addEventListener("resize", fitFrame);
