// Where the data comes from: the report itself, or the API. Both answer the same questions.

import { byId } from "./dom.js";
import { isoTime, readable, seconds } from "./format.js";

const RETRY_MS = 3000;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function embeddedSource({ summary, events, details }) {
  const known = new Map(events.flatMap((event) => [event.id, ...event.absorbed].map((id) => [id, event])));
  const wording = (event) => [event.headline, event.first_post, event.wikipedia?.title, event.segments, event.hashtags];
  const holds = (event, words) => {
    const text = folded(readable(wording(event).join(" ")));
    return words.every((word) => text.includes(word));
  };
  return {
    summary: async () => summary,
    async events({ status, sort, q = "", since, until, limit, offset = 0 }) {
      const words = folded(q).match(/\S+/g);
      const found = events.filter(
        (event) =>
          event.status === status &&
          seconds(event.end) >= (since ?? -Infinity) &&
          seconds(event.start) < (until ?? Infinity) &&
          (!words || holds(event, words)),
      );
      if (sort === "time") found.sort((a, b) => seconds(b.start) - seconds(a.start));
      return { events: found.slice(offset, offset + limit), total: found.length };
    },
    async detail(id) {
      const event = known.get(id);
      if (!event) return null;
      const detail = details[event.id];
      const resolved = (ids) => ids.map((other) => known.get(other)).filter(Boolean);
      return { ...detail, event, earlier: resolved(detail.earlier), later: resolved(detail.later) };
    },
  };
}

async function ask(path) {
  const response = await fetch(`api/${path}`);
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
  return response.json();
}

const apiSource = {
  summary: () => ask("summary"),
  events({ since, until, ...rest }) {
    const query = { ...rest, since: since && isoTime(since), until: until && isoTime(until) };
    return ask(`events?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`);
  },
  detail: (id) => ask(`events/${encodeURIComponent(id)}`),
  follow(on) {
    const stream = new EventSource("api/stream");
    stream.addEventListener("event", (message) => on.event(JSON.parse(message.data)));
    stream.addEventListener("summary", (message) => on.summary(JSON.parse(message.data)));
    stream.addEventListener("gone", on.gone);
    stream.onopen = on.open;
    stream.onerror = () => {
      // The browser's own retries end at the first error status, as from a proxy during a restart.
      stream.close();
      on.lost();
      setTimeout(() => this.follow(on), RETRY_MS);
    };
  },
};

export const source = byId("data") ? embeddedSource(JSON.parse(byId("data").textContent)) : apiSource;
