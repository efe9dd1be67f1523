// The lists of "Can one release of perf read what another records?".

const ROLES = { "written-by": "writer", kind: "kind", "read-by": "reader" };
let shownPair = null;

function showChooser(address) {
  shownPair = chosenPair(address);
  for (const [name, role] of Object.entries(ROLES)) byId(name).value = shownPair[role];
  replaceContent(byId("verdict"), verdictFor(shownPair));
  drawPicture(shownPair);
  // Returning from another view restores this choice.
  document.querySelector('nav [data-view="answers"]').href = asksForPair(address) ? pairAddress(shownPair) : "#view=answers";
}

// Each arrow key changes a list, so only the first choice gets an entry in the browser's history.
function choose(changed) {
  go(pairAddress({ ...shownPair, ...changed }), { replace: asksForPair(currentAddress()) });
}

for (const release of [...releases].reverse()) {
  byId("read-by").add(new Option(`perf ${release}`, release));
  byId("written-by").add(new Option(`perf ${release}`, release));
}
for (const [kind, command] of Object.entries(predictions.kinds)) byId("kind").add(new Option(command, kind));
byId("picker").hidden = false;
byId("skip").addEventListener("click", () => byId("written-by").focus());
byId("chooser").addEventListener("change", ({ target }) => choose({ [ROLES[target.id]]: target.value }));
