// Building elements. Strings only ever become text nodes, so a post cannot become markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat().filter(Boolean);

/** An element from a name such as "p.muted.small", its properties and its children. */
export function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));

export const isWebAddress = (url) => /^https?:\/\/[^\s/]/i.test(url ?? "");

/** A link to another site, or plain text if the address is of any other kind. */
export function outLink(url, text) {
  if (!isWebAddress(url)) return el("span", {}, text);
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

export const eventAddress = (event) => `#/event/${encodeURIComponent(event.id)}`;

/** Run a change of the page so that the row being read stays put, and the focused link keeps its focus. */
export function keepingPlace(change) {
  const rows = [...document.querySelectorAll("[data-id]")];
  const read = rows.find((row) => row.offsetParent && row.getBoundingClientRect().bottom > 0);
  const top = read?.getBoundingClientRect().top;
  const focused = document.activeElement;
  const region = focused.closest("[id]");
  change();
  if (region && focused.href && document.activeElement !== focused) {
    [...region.querySelectorAll("a")].find((link) => link.href === focused.href)?.focus({ preventScroll: true });
  }
  const moved = read && scrollY > 0 && document.querySelector(`[data-id="${CSS.escape(read.dataset.id)}"]`);
  if (moved) scrollBy(0, moved.getBoundingClientRect().top - top);
}
