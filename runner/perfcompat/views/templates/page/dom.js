// Builds elements. A string always becomes a text node, so a reader's message is never markup.

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(byId("picture").namespaceURI, tag), attributes, children);
}

function replaceContent(node, ...children) {
  node.replaceChildren(...children.flat().filter(Boolean));
}

const distinct = (items) => [...new Set(items)];
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const listed = (items) => (items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join(""));

// An erratum puts code between backticks.
function prose(text) {
  return text.split("`").map((part, place) => (place % 2 ? element("code", {}, part) : part));
}

function commandBox(lines) {
  const text = element("pre", {}, lines.filter(Boolean).join("\n"));
  const button = element("button", { type: "button" }, "Copy");
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(`${text.textContent}\n`);
      button.textContent = "Copied";
    } catch {
      // A page that came over plain HTTP may not use the clipboard.
      button.textContent = "Selected";
    }
  });
  return element("div", { class: "commands" }, text, button);
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
