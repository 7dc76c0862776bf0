// Text reaches the page only as text nodes, so that a label can never become markup.

export const byId = (id) => document.getElementById(id);

export function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const counted = (number) => number.toLocaleString("en");
export const rounded = (number) => String(Number(number.toPrecision(4)));
export const slopeText = (slope) => (Number.isInteger(slope) ? String(slope) : rounded(slope));
