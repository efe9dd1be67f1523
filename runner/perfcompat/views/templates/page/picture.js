// Every writer against every reader. Predictions are pale and hatched; an observation is solid,
// framed and has a sign, so the two differ in more than colour.

const SIGNS = { yes: "✓", partly: "~", no: "✕", unknown: "?" };
const MARGIN = 52;
const NARROW = 6;
const WIDE = 22;

// A release that really ran gets a wider band, with room for its sign.
const bands = new Map();
let pictureSize = 0;
for (const release of releases) {
  const size = realReaders.has(release) ? WIDE : NARROW;
  bands.set(release, { start: pictureSize, size });
  pictureSize += size;
}

// The newest writer is at the top, and the newest reader on the right.
function area(writer, first, last = first) {
  const [row, left, right] = [writer, first, last].map((release) => bands.get(release));
  const width = right.start + right.size - left.start;
  return { x: left.start, y: pictureSize - row.start - row.size, width, height: row.size };
}

function labelledReleases() {
  const middle = (release) => bands.get(release).start + bands.get(release).size / 2;
  const labelled = [...realReaders.keys()].filter((release) => bands.has(release));
  for (const release of [releases[0], releases.at(-1), ...releases.filter((r) => /\.(0|5|10|15)$/.test(r))]) {
    if (labelled.every((other) => Math.abs(middle(other) - middle(release)) >= 18)) labelled.push(release);
  }
  return labelled.map((release) => [release, middle(release)]);
}

function axes() {
  const labels = labelledReleases().flatMap(([release, middle]) => {
    const style = { class: realReaders.has(release) ? "label real" : "label" };
    const below = `translate(${middle} ${pictureSize + 4}) rotate(-90)`;
    return [
      shape("text", { ...style, x: -4, y: pictureSize - middle }, release),
      shape("text", { ...style, transform: below }, release),
    ];
  });
  const side = `translate(${8 - MARGIN} ${pictureSize / 2}) rotate(-90)`;
  return [
    ...labels,
    shape("text", { transform: side }, "recorded with"),
    shape("text", { x: pictureSize / 2, y: pictureSize + MARGIN - 8 }, "read with"),
  ];
}

function observedSquares(recording) {
  return [...realReaders.keys()].filter((release) => bands.has(release)).map((release) => {
    const seen = observation(recording, release);
    if (!seen) return null;
    const { x, y, width, height } = area(recording.writer, release);
    return shape(
      "g",
      { class: `observed ${seen.verdict}`, "data-writer": recording.writer, "data-reader": release },
      shape("rect", { x: x + 1, y: y + 1, width: width - 2, height: height - 2, rx: 3 }),
      shape("text", { x: x + width / 2, y: y + height / 2 }, SIGNS[seen.verdict]),
    );
  });
}

function drawPicture(pair) {
  const recordings = predictions.recordings.filter((recording) => recording.kind === pair.kind);
  const predicted = recordings.flatMap((recording) =>
    recording.readers.map((span) =>
      shape("rect", {
        class: `predicted ${verdictOf(span.outcomes)}`,
        ...area(recording.writer, span.first, span.last),
      }),
    ),
  );
  const whole = { width: pictureSize, height: pictureSize };
  const hatch = { id: "hatch", width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  const chosen = isKnownPair(pair) && area(pair.writer, pair.reader);
  byId("picture").setAttribute("viewBox", `${-MARGIN} -2 ${pictureSize + MARGIN + 2} ${pictureSize + MARGIN + 2}`);
  replaceContent(
    byId("picture"),
    shape("pattern", hatch, shape("rect", { width: 1.2, height: 5 })),
    predicted,
    shape("rect", { ...whole, id: "hatching", fill: "url(#hatch)" }),
    chosen && shape("rect", { class: "chosen", ...chosen, x: 0, width: pictureSize }),
    chosen && shape("rect", { class: "chosen", ...chosen, y: 0, height: pictureSize }),
    recordings.flatMap(observedSquares),
    axes(),
  );
}

function releaseAt(fraction) {
  return releases.findLast((release) => bands.get(release).start <= fraction * pictureSize);
}

byId("picture").addEventListener("click", (event) => {
  const frame = byId("hatching").getBoundingClientRect();
  const reader = releaseAt((event.clientX - frame.left) / frame.width);
  const writer = releaseAt((frame.bottom - event.clientY) / frame.height);
  if (reader && writer) choose({ reader, writer });
});

byId("picture").addEventListener("keydown", (event) => {
  const move = { ArrowLeft: ["reader", -1], ArrowRight: ["reader", 1], ArrowDown: ["writer", -1], ArrowUp: ["writer", 1] }[event.key];
  if (!move || event.altKey) return;
  event.preventDefault();
  const [role, step] = move;
  choose({ [role]: releases[releases.indexOf(shownPair[role]) + step] ?? shownPair[role] });
});
