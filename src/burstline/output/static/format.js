// Times, numbers and strangers' text, in words. Times are seconds since 1970.

export const DAY = 86400;
export const clock = { zone: "UTC" };

export const seconds = (iso) => Date.parse(iso) / 1000;
export const isoTime = (time) => new Date(time * 1000).toISOString();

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
export const moment = (time) => `${day(time)}, ${hour(time)}`;
export const period = (from, to) => `${moment(from)} to ${day(from) === day(to) ? hour(to) : moment(to)}`;

/** The date as a date field holds it. */
export const fieldDate = (time) => inZone(time, { dateStyle: "short" }).split("/").reverse().join("-");

/** When a date field's day, or one so many days later, begins in the chosen zone. */
export function midnight(date, later = 0) {
  const wall = seconds(`${date}T00:00Z`) + later * DAY;
  const offset = (time) => seconds(`${fieldDate(time)}T${hour(time)}Z`) - time;
  return wall - offset(wall - offset(wall)); // twice, as the clocks may change between the two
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

const character = (entity) => new DOMParser().parseFromString(`&${entity}`, "text/html").body.textContent || " ";

/** A post with its HTML entities as characters, and without marks that reorder text. */
export function readable(text) {
  return text
    .replace(/&(?:amp;)*(#?\w{1,31};)/g, (_, entity) => character(entity))
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, "");
}

/** Without its links, which crowd out the words. The posts themselves keep them. */
export const headline = (event) =>
  readable(event.headline.replace(/\s*https?:\/\/\S+/g, "").trim() || event.segments.join(", ") || event.headline);
