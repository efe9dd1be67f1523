// Links the page's terms to their entries in the glossary.

// These are linked wherever a case or a cause mentions them, since perf's manual does not explain them.
const JARGON = /\b(attr(?=s?\b)|end marker|model reference)/;

function termLink(name, text = name, attributes = {}) {
  return element("a", { class: "term", href: addressWith({ view: "glossary", term: name }, ""), ...attributes }, text);
}

function explained(text, attributes = {}) {
  return text.split(JARGON).map((part, place) => (place % 2 ? termLink(part, part, attributes) : part));
}

const glossaryEntries = new Map([...document.querySelectorAll("[data-term]")].map((entry) => [entry.dataset.term, entry]));
const commandName = (command) => (Object.hasOwn(packed.commands, command) ? packed.commands[command] : command);

function showGlossary(address) {
  for (const [name, entry] of glossaryEntries) entry.classList.toggle("named", name === address.get("term"));
}
