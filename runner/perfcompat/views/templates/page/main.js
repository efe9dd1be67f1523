// Makes the page show what the address says, at the start and whenever it changes.

const VIEWS = { answers: showChooser, scorecards: null, cells: showCells, faults: showFaults, glossary: null };
// The address that the view was last drawn for. Opening a square leaves the view as it is.
let drawnFor = null;

function viewOf(address) {
  return Object.hasOwn(VIEWS, address.get("view")) ? address.get("view") : "answers";
}

function showAddress() {
  const address = currentAddress();
  const view = viewOf(address);
  for (const name of Object.keys(VIEWS)) byId(`view-${name}`).hidden = name !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === `#view=${view}` ? "page" : "false");
  }
  const search = view === "cells" ? (address.get("search") ?? "") : "";
  if (byId("search").value !== search) byId("search").value = search;
  showControls(address);
  const withoutSquare = addressWith({ cell: "" });
  if (withoutSquare !== drawnFor) VIEWS[view]?.(address);
  drawnFor = withoutSquare;
  showDetail(address);
}

function arrive() {
  const named = byId("view-faults").querySelector(".named");
  const view = byId(`view-${viewOf(currentAddress())}`);
  const target = view.contains(named) ? named : view;
  target.focus({ preventScroll: true });
  if (target === named) named.scrollIntoView();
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

addEventListener("popstate", showAddress);
// A browser may put old values back into the controls when it returns to the page.
addEventListener("pageshow", () => showControls(currentAddress()));
showAddress();
if (currentAddress().has("fault")) byId("faults").querySelector(".named")?.scrollIntoView();
