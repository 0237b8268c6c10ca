// Which events have news that this reader has not seen. The browser keeps only ids and times.

import { byId, fill } from "./dom.js";
import { number, seconds } from "./format.js";
import { source } from "./source.js";
import { filters, isFiltered } from "./view.js";

const MOST_COUNTED = 1000;

let storageKey;
let memory = null; // { since, seen }: all news up to a time was seen, and that of some events up to their own
let news = []; // { id, news }: the events with later news, and its time in milliseconds
let wantedNews = []; // those of them that pass the filters
const seenThisVisit = new Map();

/** Other tabs share the storage. A browser may forbid it, and then the count lasts until a reload. */
function sync(changed) {
  memory = changed ?? memory;
  try {
    if (changed) localStorage.setItem(storageKey, JSON.stringify(changed));
    memory = JSON.parse(localStorage.getItem(storageKey)) ?? memory;
  } catch {}
}

const seenUpTo = (id) => Math.max(memory.seen[id] ?? 0, memory.since);
const isUnseen = (row) => Boolean(memory) && row.news > seenUpTo(row.id);
const newsLabel = ({ event }) => (seconds(event.detected_at) * 1000 > seenUpTo(event.id) + 0.5 ? "New" : "Updated");

export async function loadUnseen(summary) {
  storageKey = `burstline ${location.pathname} ${summary.created}`;
  sync();
  if (!memory) sync({ since: (await source.news({ rows: 1 })).rows[0]?.news ?? 0, seen: {} });
  const later = (query) => source.news({ ...query, news_after: memory.since, rows: MOST_COUNTED });
  const [whole, filtered] = await Promise.all([later({}), isFiltered() && later(filters())]);
  [news, wantedNews] = [whole.rows, (filtered || whole).rows];
}

/** A mark stays, paler, once it has been seen, so that the reader can tell what was new. */
export function newsMark(row) {
  return isUnseen(row)
    ? { label: newsLabel(row) }
    : seenThisVisit.has(row.id) && { label: seenThisVisit.get(row.id), isSeen: true };
}

/** Note rows as seen, each as it was drawn. Says whether that changed anything. */
export function see(rows) {
  const fresh = rows.filter(isUnseen);
  if (!fresh.length) return false;
  fresh.forEach((row) => row.event && seenThisVisit.set(row.id, newsLabel(row)));
  sync();
  memory.seen = { ...memory.seen, ...Object.fromEntries(fresh.map((row) => [row.id, row.news])) };
  if (!news.some(isUnseen)) {
    const since = Math.max(memory.since, ...news.map((row) => row.news));
    memory = { since, seen: Object.fromEntries(Object.entries(memory.seen).filter(([, time]) => time > since)) };
  }
  sync(memory);
  return true;
}

export const seeAll = () => see(wantedNews);
export const seeEvent = (id) => see(news.filter((row) => row.id === id));

export function showUnseen() {
  const unseen = wantedNews.filter(isUnseen).length;
  const text = number(unseen) + (wantedNews.length === MOST_COUNTED ? "+" : "");
  fill(byId("unseen"), `${text} unseen`);
  byId("unseen").hidden = byId("see-all").hidden = !unseen;
  document.title = (unseen ? `(${text}) ` : "") + document.title.replace(/^\([\d,+]+\) /, "");
}
