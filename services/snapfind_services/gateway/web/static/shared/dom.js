// Building elements. A string only ever becomes a text node or an attribute's value.

const absent = (value) => value === null || value === undefined || value === false;

/** Replace an element's children. Arrays are flattened; null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((one) => !absent(one) && one !== ""));
  return element;
}

function build(create, selector, given) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = given[0]?.constructor === Object ? given.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (absent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") restyle(element, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, given);
}

/** h("a.button", {href, onclick}, "text", child); the attributes are optional. */
export const h = (selector, ...given) =>
  build((tag) => document.createElement(tag), selector, given);

export const svg = (selector, ...given) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, given);

/** Through the object model, since the content security policy refuses style attributes. */
export function restyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

/** The style that puts an element on a box given in fractions of its parent. */
export const placed = ({ left, top, right, bottom }) => ({
  left: `${100 * left}%`,
  top: `${100 * top}%`,
  width: `${100 * (right - left)}%`,
  height: `${100 * (bottom - top)}%`,
});
