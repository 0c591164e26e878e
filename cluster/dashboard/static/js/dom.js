// Views describe the page with h, and patch makes it so. Patching in place keeps
// focus, selections and scrolling through each refresh. A string only ever becomes text.

const svgSpace = "http://www.w3.org/2000/svg";

/**
 * Describes an element, such as h("p.muted", {title}, "text"). Attributes named on...
 * are handlers, and vars holds CSS variables. Children that are null or false are left out.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? { ...rest.shift() } : {};
  attributes.class = [classes, attributes.class].flat().filter(Boolean).join(" ") || null;
  return new Description(tag, attributes, rest);
}

class Description {
  constructor(tag, attributes, children) {
    Object.assign(this, { tag, attributes, children });
  }
}

const described = new WeakMap();
const absent = (value) => value == null || value === false;
const identity = (child) => (child instanceof Description ? `${child.tag} ${child.attributes.key ?? ""}` : "#text");

/** Makes an element's children match. Those that come and go need a key, or their siblings swap roles. */
export function patch(parent, ...children) {
  const spare = Map.groupBy(parent.childNodes, (node) => identity(described.get(node)));
  const pairs = children.flat(Infinity).filter((child) => !absent(child) && child !== "")
    .map((child) => [child, spare.get(identity(child))?.shift() ?? create(parent, child)]);
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const [child, node] of pairs) {
    if (child instanceof Description) update(node, child);
    else if (node.data !== String(child)) node.data = child;
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function create(parent, child) {
  if (!(child instanceof Description)) return document.createTextNode("");
  return document.createElementNS(child.tag === "svg" ? svgSpace : parent.namespaceURI, child.tag);
}

function update(element, description) {
  const before = described.get(element)?.attributes ?? {};
  for (const name of Object.keys({ ...before, ...description.attributes })) {
    const value = description.attributes[name];
    if (value === before[name] || name === "key") continue;
    if (name.startsWith("on")) element[name] = value ?? null;
    else if (name === "vars") for (const v of Object.keys({ ...before.vars, ...value })) element.style.setProperty(`--${v}`, value?.[v] ?? "");
    else if (name === "value") element.value !== value && (element.value = value ?? "");
    else if (absent(value)) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  described.set(element, description);
  patch(element, description.children);
}
