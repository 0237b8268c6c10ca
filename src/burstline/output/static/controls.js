// The fields and tabs. They show the address and change it, and hold nothing of their own.

import { byId, el, fill } from "./dom.js";
import { capital, fieldDate, hour, instant, isoMinute, seconds } from "./format.js";
import { source } from "./source.js";
import { NO_FILTERS, OVERVIEW, address, defaults, go, isInstant, isReversed, view } from "./view.js";

const TYPING_MS = 150;
const TABS = { now: "Now", list: "Events", days: "By day", map: "Map" };
const CONFIRMATIONS = { confirmed: "Confirmed", unconfirmed: "Not confirmed", unchecked: "Not checked" };
const regions = new Intl.DisplayNames("en", { type: "region" });
const MENUS = {
  kind: ["Any kind", capital],
  country: ["Any country", (code) => (/^[A-Z]{2}$/.test(code) ? regions.of(code) : code)],
  confirmation: ["Confirmed or not", (name) => CONFIRMATIONS[name] ?? name],
};

function showMenu(name, options) {
  fill(
    byId(name),
    options.map(([value, text]) => el("option", { value, dataset: { key: value } }, text)),
  );
  if (byId(name).value !== view[name]) byId(name).value = view[name];
}

/** Only what the events have is offered. */
export function showMenus(tally) {
  for (const [name, [any, nameOf]] of Object.entries(MENUS)) {
    const values = [...new Set([...tally[name], view[name]])].filter(Boolean);
    const options = values.map((value) => [value, nameOf(value)]).sort((a, b) => a[1].localeCompare(b[1]));
    showMenu(name, [["", any], ...options]);
    byId(name).hidden = !options.length;
  }
}

/** A year is out of range while it is being typed. */
function boundIn({ value, validity }) {
  if (!value || !validity.valid) return "";
  return isInstant(value) ? isoMinute(instant(value)) : value;
}

function showBound(field, bound) {
  const time = isInstant(bound) && seconds(bound);
  const text = time ? `${fieldDate(time)}T${hour(time)}` : bound;
  field.ariaInvalid = String(isReversed());
  if (field === document.activeElement && boundIn(field) === bound) return; // it is being typed
  const midnightIfTimed = time ? "T00:00" : "";
  field.type = time ? "datetime-local" : "date";
  Object.assign(field, { min: `1970-01-02${midnightIfTimed}`, max: `8999-12-31${midnightIfTimed}`, value: text });
}

export function showControls() {
  const local = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([defaults.zone, local, "UTC", view.zone])];
  showMenu(
    "zone",
    zones.map((zone) => [zone, zone === local && zone !== "UTC" ? `Local (${zone})` : zone]),
  );
  if (byId("q").value.trim() !== view.q) byId("q").value = view.q;
  for (const name of ["from", "to"]) showBound(byId(name), view[name]);
  Object.assign(byId("sort"), { value: view.sort, hidden: view.show === "now" || view.show === "days" });
  const tab = ([show, name]) =>
    (show !== "now" || source.isLive) &&
    el("a", { href: address({ ...OVERVIEW, show }), ariaCurrent: String(show === view.show) }, name);
  fill(byId("tabs"), Object.entries(TABS).map(tab));
  byId("home").href = address({ ...defaults, ...OVERVIEW, zone: view.zone });
  byId("unseen").href = address({ ...OVERVIEW, show: "now" });
}

export function listenToControls() {
  let typing;
  let lastTyped; // a run of keys in one field is one step in the history
  const type = (name, value) => {
    go({ [name]: value }, lastTyped === name + address());
    lastTyped = name + address();
  };
  byId("q").oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => type("q", target.value.trim()), TYPING_MS);
  };
  for (const name of ["from", "to"]) byId(name).onchange = ({ target }) => type(name, boundIn(target));
  for (const name of ["zone", "sort", ...Object.keys(MENUS)])
    byId(name).onchange = ({ target }) => go({ [name]: target.value });
  byId("reset").onclick = () => {
    go(NO_FILTERS);
    byId("count").focus({ preventScroll: true });
  };
}
