// Two readers side by side. page_comparisons.py has ranked each change, as perfcompat diff does.

// The worst comes first.
const DIRECTIONS = {
  worse: { word: "Worse", sign: "▼", style: "broken", noun: "regression" },
  different: { word: "Neither better nor worse", sign: "=", style: "unknown", noun: "other change" },
  better: { word: "Better", sign: "▲", style: "good", noun: "improvement" },
};
const changes = new Map(unpacked(packed.tables.changes).map((change) => [`${change.from} ${change.to}`, change]));

function comparedReaders(address) {
  const pair = [readers.get(address.get("compare")), readers.get(address.get("with"))];
  return pair.every(Boolean) ? pair : null;
}

// A parser's one command is compared with perf script.
function changedCells([one, other]) {
  const place = (cell, reader) => `${cell.case} ${cell.delivery} ${cell.command === reader.main ? "" : cell.command}`;
  const own = (reader) => cells.filter((cell) => cell.reader === reader.name);
  const old = new Map(own(one).map((cell) => [place(cell, one), cell]));
  return own(other).flatMap((after) => {
    const before = old.get(place(after, other));
    const change = before && changes.get(`${before.variant} ${after.variant}`);
    return change ? [{ ...change, before, after }] : [];
  });
}

function totalsOf([one, other]) {
  const totals = packed.totals[`${one.name} ${other.name}`];
  if (!totals) return [];
  const numbers = Object.entries(DIRECTIONS).map(([direction, { noun }]) => counted(totals[direction] ?? 0, noun));
  return [
    ...prose("`perfcompat diff` groups the tests that have the same cause. For these two it reports "),
    termLink("regression", listed(numbers)),
    ` in ${counted(totals.cells, "test")}.`,
  ];
}

// The rows go under the heading of their worst change. Regressions are ranked by the rule that they break.
function sectionOf({ direction, rank }) {
  const rule = direction === "worse" ? packed.rules[rank] : undefined;
  const place = Object.keys(DIRECTIONS).indexOf(direction) * (packed.rules.length + 1) + (rule ? rank : packed.rules.length);
  const headings = { worse: "Other regressions", different: "Other changes", better: "Improvements" };
  return { place, heading: rule ? `Regressions that break ${rule}` : headings[direction] };
}

function sectionsOfRows(own) {
  const worstLast = own.map((change) => [change.after.row, sectionOf(change)]).sort(([, one], [, other]) => other.place - one.place);
  return new Map(worstLast);
}

function comparison(address, pair, passes) {
  const passing = changedCells(pair).filter(({ before, after }) => passes(before) || passes(after));
  const result = searchIn(passing.flatMap(({ before, after }) => [before, after]), address.get("search"));
  const inRows = new Set(result.cells);
  const all = passing.filter(({ after }) => inRows.has(after));
  const number = (direction) => all.filter((change) => change.direction === direction).length;
  const shown = all.filter(({ direction }) => [null, direction].includes(address.get("change")));
  const chosen = shown.flatMap(({ before, after }) => [before, after]);
  return {
    columns: pair,
    cells: chosen,
    found: new Set(chosen),
    leading: result.leading,
    sections: sectionsOfRows(shown),
    changeOf: new Map(shown.map((change) => [change.after, change])),
    summary:
      `${pair[1].label} is better than ${pair[0].label} in ${counted(number("better"), "test")}, ` +
      `worse in ${number("worse")}, and neither better nor worse in ${number("different")}.`,
  };
}

// Only the second reader's square has a colour, which is that of its worst change.
function comparedLook(own, changeOf) {
  const told = (cell) => `${cell.title}: ${[cell.seen, ...cell.mismatches.slice(0, 1)].join("; ")}`;
  if (!changeOf.has(own[0])) return { style: "before", heading: "", lines: own.map(told) };
  const ranked = Object.entries(DIRECTIONS).flatMap(([direction, look]) =>
    own.filter((cell) => changeOf.get(cell).direction === direction).map((cell) => ({ ...look, cell })),
  );
  const verdicts = distinct(ranked.map(({ sign, word, cell }) => `${sign} ${word}: ${changeOf.get(cell).title}.`));
  const lines = ranked.map(({ sign, cell }) => `${sign} ${told(cell)}`);
  // A neutral change must not hide an improvement.
  const { style } = ranked.find((each) => each.style !== DIRECTIONS.different.style) ?? ranked[0];
  return { style, heading: firstOf(verdicts).join("\n"), lines };
}
