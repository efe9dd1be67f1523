// Makes the page show what the address says, at the start and whenever it changes.

const VIEWS = { answers: showChooser, scorecards: null, cells: showCells, faults: showFaults, glossary: showGlossary };
// The address that each view was last drawn for. Opening a square leaves the view as it is.
const drawnFor = {};

// The part of the view that the address asks for, if it is not the whole.
function namedPart(address) {
  const view = viewOf(address);
  return view === "answers" && asksForPair(address) ? byId("picker") : byId(`view-${view}`).querySelector(".named");
}

function showRemarks(address, remarks) {
  byId("remarks").textContent = remarks.join(" ");
  byId("remarks").hidden = remarks.length === 0;
  if (namedPart(address) === byId("picker")) byId("chooser").before(byId("remarks"));
  else document.querySelector("main").prepend(byId("remarks"));
}

function showAddress() {
  const { address, remarks } = understood(currentAddress());
  const view = viewOf(address);
  for (const name of Object.keys(VIEWS)) byId(`view-${name}`).hidden = name !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.dataset.view === view ? "page" : "false");
  }
  const search = SEARCHED_VIEWS.includes(view) ? (address.get("search") ?? "") : "";
  if (byId("search").value !== search) byId("search").value = search;
  byId("search").placeholder = view === "faults" ? "Search the faults" : "Search cases, types and messages";
  showControls(address);
  // The picker's link to a square also names the commands to open.
  const withoutSquare = addressWith({ cell: "", ...(view === "answers" && { command: "" }) });
  if (withoutSquare !== drawnFor[view]) VIEWS[view]?.(address);
  drawnFor[view] = withoutSquare;
  showRemarks(address, remarks);
  showDetail(address);
}

function arrive() {
  const address = currentAddress();
  const part = namedPart(address);
  (part ?? byId(`view-${viewOf(address)}`)).focus({ preventScroll: true });
  if (part) part.scrollIntoView();
  else scrollTo(0, 0);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  // With these keys the browser opens the link elsewhere.
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const hasOpenedSquare = new URLSearchParams(link.hash.slice(1)).has("cell");
  go(link.hash, { state: { hasOpenedSquare } });
  if (!hasOpenedSquare) arrive();
});

addEventListener("popstate", () => {
  showAddress();
  // Only an address that was just typed or pasted has no state. Back restores the place by itself.
  if (history.state) return;
  history.replaceState({}, "");
  arrive();
});
// A browser may put old values back into the controls when it returns to the page.
addEventListener("pageshow", () => showControls(understood(currentAddress()).address));
history.replaceState(history.state ?? {}, "");
showAddress();
if (namedPart(currentAddress())) arrive();
