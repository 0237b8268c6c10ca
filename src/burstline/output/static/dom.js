// Building and changing elements. Strings only ever become text nodes, so a post cannot become markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat().filter(Boolean);

/** An element from a name such as "p.muted.small", its properties and its children. */
export function el(name, { dataset, style, ...properties } = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.dataset, dataset);
  Object.assign(node.style, style);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.id ?? node.dataset?.key ?? node.classList?.[0]}`;
const isHeld = (node) => node.contains(document.activeElement) || getSelection().containsNode(node, true);

/** Give `parent` these children, changing as little as possible, so that focus and selected text last. */
export function fill(parent, ...children) {
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const nodes = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const wanted = nodes.map((node) => patched(spare.get(keyOf(node))?.shift() ?? node, node));
  [...spare.values()].flat().forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of wanted) {
    // Moving a node would cost it the focus, so the others go round it.
    while (node !== next && node.parentNode === parent && isHeld(node)) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function patched(old, node) {
  if (old === node || old.isEqualNode(node) || old.classList?.contains("chart")) return old;
  if (old instanceof Text) return Object.assign(old, { data: node.data });
  for (const name of old.getAttributeNames())
    if (!node.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    if (name === "style")
      old.style.cssText = value; // the security policy forbids the attribute
    else old.setAttribute(name, value);
  }
  fill(old, [...node.childNodes]);
  return old;
}

export const isWebAddress = (url) => /^https?:\/\/[^\s/]/i.test(url ?? "");

/** A link to another site, or plain text if the address is of any other kind. */
export function outLink(url, text) {
  if (!isWebAddress(url)) return el("span", {}, text);
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

export const original = (url) => isWebAddress(url) && outLink(url, "Original ↗");
export const section = (title, ...children) =>
  el("section", { dataset: { key: title } }, el("h2", {}, title), ...children);

export function rowsOnScreen() {
  const top = byId("bar").getBoundingClientRect().bottom;
  return [...document.querySelectorAll("[data-id]")].filter((row) => {
    const box = row.getBoundingClientRect();
    return box.bottom > top && box.top < innerHeight;
  });
}

/** Where the reader is: the rows on screen, with the one that they point at first. */
export function readersPlace() {
  const interest = (row) => 2 * isHeld(row) + row.matches(":hover");
  const rows = rowsOnScreen().sort((a, b) => interest(b) - interest(a));
  return {
    rows: rows.map((row) => [row, row.getBoundingClientRect().top]),
    scroll: scrollY,
    focused: document.activeElement,
  };
}

export function returnTo({ rows, scroll }) {
  const [row, top] = rows.find(([one]) => one.offsetParent) ?? [];
  const distance = row ? row.getBoundingClientRect().top - top : scroll - scrollY;
  if (Math.abs(distance) >= 1) scrollBy(0, distance);
}

/** Change the page so that the row being read stays put. A reader at the top stays there. */
export function keepingPlace(change) {
  const place = scrollY > 0 && readersPlace();
  change();
  if (place) returnTo(place);
}
