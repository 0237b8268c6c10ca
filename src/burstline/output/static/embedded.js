// A report's answers, from the data in its own file. `web/listing.py` gives a dashboard the same.

import { fieldDate, placeName, readable, seconds } from "./format.js";
import { folded, termTests } from "./search.js";

const EACH_DAY = 5;
const NEXT_POSTS = 8;

function unpacked(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const once = (make) => {
  let made;
  return () => (made ??= make());
};

function traits(event) {
  const { status, storyline, kind, place, wikipedia, checked } = event;
  const confirmation = wikipedia ? "confirmed" : { true: "unconfirmed", false: "unchecked" }[checked];
  const times = { start: seconds(event.start), end: seconds(event.end) };
  return {
    event,
    status,
    storyline,
    kind,
    confirmation,
    country: place?.country,
    place: place && placeName(place),
    ...times,
  };
}

function wording({ headline, first_post, developments, segments, hashtags, wikipedia, place }) {
  const parts = [
    headline,
    first_post,
    developments.map((part) => part.headline),
    segments,
    hashtags,
    wikipedia?.title,
    place?.name,
  ];
  return folded(readable(parts.flat().join(" ")));
}

/** Rows come strongest first, and the sorts are stable. */
function arranged(rows, sort) {
  if (sort === "time" || sort === "oldest")
    return rows.toSorted((a, b) => (sort === "time" ? b.start - a.start : a.start - b.start));
  const sectionOf = (row) => (sort === "day" ? fieldDate(row.start) : row.named === false ? "posts" : "");
  const sectioned = rows.map((row) => ({ ...row, section: sectionOf(row) }));
  return sectioned.sort((a, b) => a.section.localeCompare(b.section) * (sort === "day" ? -1 : 1));
}

export async function embeddedSource(data) {
  const { details, storylines } = await unpacked(data.events);
  const all = details.map(({ event }) => traits(event));
  const known = new Map(details.flatMap(({ event }, at) => [event.id, ...event.absorbed].map((id) => [id, at])));
  const lines = new Map(storylines.map((line) => [line.id, line]));
  const allPosts = once(() => unpacked(data.posts)); // most of the file, so only when they are needed
  const searched = once(async () => {
    const held = await allPosts();
    return all.map(({ event }) => [wording(event), folded(readable(held[event.id].text.join("\n")))]);
  });

  async function matching({ q, since, until, status = "event", storyline, kind, country, confirmation, place }) {
    const wanted = Object.entries({ status, storyline, kind, country, confirmation, place }).filter(
      ([, value]) => value,
    );
    const passes = (row) =>
      row.end >= (since ?? -Infinity) &&
      row.start < (until ?? Infinity) &&
      wanted.every(([name, value]) => row[name] === value);
    if (!q) return all.filter(passes);
    const texts = await searched();
    const tests = termTests(q, texts.flat());
    return all.flatMap((row, at) =>
      passes(row) && tests.every((test) => texts[at].some(test))
        ? { ...row, named: tests.every((test) => test(texts[at][0])) }
        : [],
    );
  }

  async function posts(eventId) {
    const { id, time, author, text, url } = (await allPosts())[eventId];
    return id.map((_, at) => ({ id: id[at], time: time[at], author: author[at], text: text[at], url: url[at] }));
  }

  return {
    summary: async () => data.summary,
    storyline: async (id) => lines.get(id),
    posts,
    async events({ sort, rows, ...query }) {
      const found = await matching(query);
      const groups = [...Map.groupBy(arranged(found, sort), (row) => row.section)];
      const kept = groups.flatMap(([, group]) => (sort === "day" ? group.slice(0, EACH_DAY) : group));
      return {
        rows: kept.slice(0, rows).map((row) => ({ ...row, kin: lines.get(row.storyline)?.events })),
        sections: Object.fromEntries(groups.map(([name, group]) => [name, group.length])),
        total: found.length,
        more: kept.length > rows,
      };
    },
    async tally(query) {
      const found = await matching(query);
      const values = (name) => [...new Set(found.map((row) => row[name]).filter(Boolean))].sort();
      const placed = Map.groupBy(
        found.filter((row) => row.place),
        (row) => row.place,
      );
      const places = [...placed].map(([place, rows]) => ({ ...rows[0].event.place, place, events: rows.length }));
      return { kind: values("kind"), country: values("country"), confirmation: values("confirmation"), places };
    },
    async detail(id) {
      const detail = details[known.get(id)];
      if (!detail) return null;
      const [earlier, later] = [detail.earlier, detail.later].map((ids) =>
        ids.map((other) => all[known.get(other)].event),
      );
      const next = !detail.representative && (await posts(detail.event.id)).slice(0, NEXT_POSTS);
      return { ...detail, earlier, later, next, held: data.held[known.get(id)] };
    },
  };
}
