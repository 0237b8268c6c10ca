// What is shown. The address is its only record, so a reload, Back or a shared link gives the same view.

import { clock, midnight, seconds } from "./format.js";

export const NO_FILTERS = { q: "", from: "", to: "", kind: "", country: "", confirmation: "", place: "" };
export const defaults = { ...NO_FILTERS, show: "list", sort: "rank", zone: "UTC" };
export const OVERVIEW = { page: "overview", id: "" };
export let view;

// A whole day in the chosen zone, or an instant.
const isBound = (text) => /^(19[7-9]\d|[2-8]\d{3})-\d\d-\d\d(T\d\d:\d\dZ)?$/.test(text) && seconds(text) > 0;
export const isInstant = (bound) => bound.includes("T");

function isZone(timeZone) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    return false;
  }
}

const VALID = {
  from: isBound,
  to: isBound,
  zone: isZone,
  show: (name) =>
    ["list", "days", "map", defaults.show].includes(name) || (name === "now" && !document.getElementById("data")),
  sort: (name) => ["rank", "time", "oldest"].includes(name),
};

export function readAddress() {
  const [, page = OVERVIEW.page, id = "", query] = location.hash.match(/^(?:#\/(event|storyline)\/([^?]+))?[^?]*(.*)/);
  const given = [...new URLSearchParams(query)].filter(
    ([name, value]) => name in defaults && (VALID[name]?.(value) ?? value),
  );
  // This decodes the id, and forgives a stray "%".
  view = { ...defaults, ...Object.fromEntries(given), page, id: new URLSearchParams(`id=${id}`).get("id") };
  clock.zone = view.zone;
}

/** The address of the present view with some changes. */
export function address(changes) {
  const { page, id, ...rest } = { ...view, ...changes };
  const query = String(new URLSearchParams(Object.entries(rest).filter(([name, value]) => value !== defaults[name])));
  return `#/${id && `${page}/${encodeURIComponent(id)}`}${query && `?${query}`}`;
}

export const eventAddress = (event) => address({ page: "event", id: event.id });
export const storylineAddress = (event) => address({ page: "storyline", id: event.storyline });

/** Go to another view. A step that only `refines` the last gets no place in the history. */
export function go(changes, refines = false) {
  if (address(changes) === address()) return;
  history[refines ? "replaceState" : "pushState"](null, "", address(changes));
  dispatchEvent(new Event("popstate"));
}

export const isFiltered = () => Object.keys(NO_FILTERS).some((name) => view[name]);

/** The view's filters, as a source takes them. */
export function filters() {
  const { q, from, to, kind, country, confirmation, place } = view;
  const time = (bound, later) => (!bound ? null : isInstant(bound) ? seconds(bound) : midnight(bound, later));
  return { q, since: time(from, 0), until: time(to, 1), kind, country, confirmation, place };
}

export function isReversed() {
  const { since, until } = filters();
  return Boolean(since && until && since >= until);
}
