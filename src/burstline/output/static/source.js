// Where the data comes from: the report itself, or the server. Both answer the same questions.

import { byId } from "./dom.js";
import { embeddedSource } from "./embedded.js";
import { isoTime } from "./format.js";

const PATIENCE_MS = 10_000;
const IDS_AT_ONCE = 100;

export class Trouble extends Error {
  constructor(state, message = "") {
    super(message);
    this.state = state;
  }
}

function parameters({ since, until, ...rest }) {
  const given = Object.entries({ ...rest, since: since && isoTime(since), until: until && isoTime(until) });
  return new URLSearchParams(
    given.flatMap(([name, value]) =>
      [value]
        .flat()
        .filter(Boolean)
        .map((one) => [name, one]),
    ),
  );
}

async function ask(path, query = {}) {
  // A relative address would inherit any password in the page's, and be refused.
  const url = new URL(`api/${path}?${parameters(query)}`, location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.status === 401) throw new Trouble("refused");
  if (!answer || !(response.ok || answer.error)) throw new Trouble("disconnected"); // a proxy's error, if any
  if (response.status === 404) return null;
  if (!response.ok) throw new Trouble("failing", answer.error);
  return answer;
}

const answers = new Map();
const bodies = new Map();

/** An answer stands until `forget`. The `hints` do not make it another question. */
function recalled(path, query = {}, hints = {}) {
  const key = `${path}?${parameters(query)}`;
  if (!answers.has(key)) {
    answers.set(key, ask(path, { ...query, ...hints }));
    answers.get(key).catch(() => answers.delete(key));
  }
  return answers.get(key);
}

const apiSource = {
  isLive: true,
  forget: () => answers.clear(),
  summary: () => ask("summary"),
  news: (query) => ask("listing", { ...query, sort: "news" }),
  tally: (query) => recalled("tally", query),
  storyline: (id) => recalled(`storylines/${encodeURIComponent(id)}`),
  detail: (id, shown) => recalled(`events/${encodeURIComponent(id)}`, {}, { shown }),
  /** The list comes as ids, and only events that are new or changed are fetched. */
  async events({ through, ...query }) {
    const listing = await recalled("listing", query, { through });
    const stale = listing.rows
      .filter(({ id, revision }) => !(bodies.get(id)?.revision >= revision))
      .map(({ id }) => id);
    for (let at = 0; at < stale.length; at += IDS_AT_ONCE) {
      const { events } = await recalled("events", {
        status: query.status,
        id: stale.slice(at, at + IDS_AT_ONCE),
        limit: IDS_AT_ONCE,
      });
      events.forEach((event) => bodies.set(event.id, event));
    }
    return {
      ...listing,
      rows: listing.rows.map((row) => ({ ...row, event: bodies.get(row.id) })).filter((row) => row.event),
    };
  },
};

export const source = byId("data") ? await embeddedSource(JSON.parse(byId("data").textContent)) : apiSource;
