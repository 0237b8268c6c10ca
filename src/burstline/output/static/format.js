// Times, numbers and strangers' text, in words. Times are seconds since 1970.

export const DAY = 86400;
export const clock = { zone: "UTC" };

export const seconds = (iso) => Date.parse(iso) / 1000;
export const isoTime = (time) => new Date(time * 1000).toISOString();
export const isoMinute = (time) => `${isoTime(time).slice(0, 16)}Z`;

const formats = new Map();

function inZone(time, options) {
  const key = clock.zone + JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat("en-GB", { timeZone: clock.zone, ...options }));
  return formats.get(key).format(time * 1000);
}

export const hour = (time) => inZone(time, { hour: "2-digit", minute: "2-digit" });
export const shortDay = (time) => inZone(time, { day: "numeric", month: "short" });
export const month = (time) => inZone(time, { month: "short" }).replace("Jan", inZone(time, { year: "numeric" }));
export const day = (time) => inZone(time, { day: "numeric", month: "short", year: "numeric" });
export const longDay = (time) => `${inZone(time, { weekday: "long" })} ${day(time)}`;
export const moment = (time) => `${day(time)}, ${hour(time)}`;
export const period = (from, to) => `${moment(from)} to ${day(from) === day(to) ? hour(to) : moment(to)}`;

/** A time without its date, if that is the date of the `earlier` one. Both are ISO 8601. */
export const timeAfter = (earlier, time) =>
  (day(seconds(earlier)) === day(seconds(time)) ? hour : moment)(seconds(time));

/** The date as a date field holds it. */
export const fieldDate = (time, timeZone = clock.zone) =>
  inZone(time, { timeZone, dateStyle: "short" }).split("/").reverse().join("-");

/** When the clocks of a zone show a date and time such as 2024-05-01T12:00, or that time so many days later. */
export function instant(text, later = 0, timeZone = clock.zone) {
  const wall = seconds(`${text}Z`) + later * DAY;
  const offset = (time) =>
    seconds(`${fieldDate(time, timeZone)}T${inZone(time, { timeZone, timeStyle: "short" })}Z`) - time;
  // Where the clocks skip that time, the first guess is the moment after the gap, or the second is.
  const guesses = [wall - offset(wall - offset(wall)), wall - offset(wall)];
  return guesses.find((time) => time + offset(time) === wall) ?? Math.max(...guesses);
}

export const midnight = (date, later) => instant(`${date}T00:00`, later);

/** A note with its times in the chosen zone. They are written in the run's zone, unless it says UTC. */
export function inChosenZone(note, runZone) {
  const zone = /\d UTC\b/.test(note) ? "UTC" : runZone;
  const times = /(?<=\b(?:at|from|to) )(\d{4}-\d\d-\d\d) (\d\d:\d\d)(?!:\d)( UTC)?/g;
  return note.replace(times, (text, date, time) =>
    seconds(`${date}T${time}Z`) ? moment(instant(`${date}T${time}`, 0, zone)) : text,
  );
}

const decimal = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
export const number = (value) => decimal.format(value < 10 ? value : Math.round(value));
export const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function duration(length) {
  if (length < 60) return count(Math.round(length), "second");
  if (length < 3600) return count(Math.round(length / 60), "minute");
  return length < 2 * DAY && length !== DAY ? count(length / 3600, "hour") : count(length / DAY, "day");
}

export const per = (step) => `per ${duration(step).replace(/^1 /, "")}`;

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const placeName = ({ name, country }) => `${name} (${country})`;

export const FIGURES = ["dead", "injured", "missing", "magnitude"];
export const latest = (figures) => FIGURES.map((what) => figures.findLast((one) => one.what === what)).filter(Boolean);
export const claim = ({ what, value }) =>
  what === "magnitude" ? `${what} ${value.toFixed(1)}` : `${number(value)} ${what}`;

const characters = new Map();

/** In an attribute, unlike in text, the parser does not find "&not" in "&notb;". */
function character(entity) {
  if (!characters.has(entity)) {
    characters.set(
      entity,
      new DOMParser().parseFromString(`<p title="&${entity}">`, "text/html").body.firstChild.title,
    );
  }
  return characters.get(entity);
}

/** A post with its HTML entities as characters, and without marks that reorder text. */
export function readable(text) {
  return text
    .replace(/&(?:amp;)*(#?[a-z\d]{1,31};)/gi, (_, entity) => character(entity))
    .replace(/[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, "");
}

/** Of an event or a development. Those that 0.1.0 stored can have links, which crowd out the words. */
export const headline = ({ headline: text, segments = [] }) =>
  readable(text.replace(/\s*https?:\/\/\S+/g, "").trim() || segments.join(", ") || text || "No words");
