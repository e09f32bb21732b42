/* exported byId, html, xml, message, speech */
// Elements of the page and of PML. Both take text as text, so nothing that anyone types is read as markup.

const byId = (id) => document.getElementById(id);

function html(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

/** Attributes that are `undefined` are left out. */
function xml(name, attributes, ...children) {
  const element = document.createElementNS(null, name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(key, value);
  }
  element.append(...children);
  return element;
}

/** One with a single command. */
const message = (attributes, id) => xml("message", { id }, xml("command", attributes));

const speech = (text) => xml("speak", { gestures: "auto" }, xml("text", {}, text));
