// All that a visitor has chosen is in the address, after the #. The controls only mirror it.

const currentAddress = () => new URLSearchParams(location.hash.slice(1));

// Each change is a value or a list of values. An empty one removes that name.
function addressWith(changes, base = currentAddress()) {
  const address = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    address.delete(name);
    for (const each of [value].flat().filter(Boolean)) address.append(name, each);
  }
  return `#${address}`;
}

const cellsAddress = (filters) => addressWith({ view: "cells", ...filters }, "");

// With `replace`, Back skips the current address. That suits typing and the arrow keys.
function go(address, { replace = false, state = {} } = {}) {
  if (replace) history.replaceState(state, "", address);
  else if (address !== location.hash) history.pushState(state, "", address);
  showAddress();
}
