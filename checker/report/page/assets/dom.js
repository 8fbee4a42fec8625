// Building elements. Text only ever enters the page as a text node, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, ...children) {
  element.replaceChildren();
  build(element, {}, children);
}

const classes = (...names) => names.filter(Boolean).join(" ");
const clamp = (low, value, high) => Math.max(low, Math.min(value, high));
const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const sentence = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);
const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#i-${name}` }));

/** An icon inside a drawing, centred on (x, y). */
const glyph = (name, x, y, size, style) =>
  svg("use", {
    href: `#i-${name}`,
    x: x - size / 2,
    y: y - size / 2,
    width: size,
    height: size,
    class: style,
  });

/** An arrowhead with its tip at `tip`, pointing away from `tail`. */
function arrowhead(tail, tip, size) {
  const degrees = (Math.atan2(tip.y - tail.y, tip.x - tail.x) * 180) / Math.PI;
  return svg("path", {
    class: "head",
    d: "M0 0L-1 .45L-.8 0L-1 -.45Z",
    transform: `translate(${tip.x} ${tip.y}) rotate(${degrees}) scale(${size})`,
  });
}

/** Scrolls `box`, and never the page, so that the span from `top` to `bottom` shows. */
function reveal(box, top, bottom) {
  box.scrollTop = clamp(bottom - box.clientHeight, box.scrollTop, top);
}
