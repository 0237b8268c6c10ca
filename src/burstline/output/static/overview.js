// The overview: the timeline, the filters and the lists of events.

import { card } from "./cards.js";
import { drawTimeline } from "./charts.js";
import { byId, el, fill, keepingPlace } from "./dom.js";
import { clock, count, fieldDate, midnight, number, per, period, seconds } from "./format.js";
import { source } from "./source.js";

const PAGE = 50;
const MARKED = 200; // the strongest events, which the timeline marks
const TYPING_MS = 120;

const filter = { q: "", since: null, until: null };
const pages = { events: 1, ongoing: 1 };
const rows = new WeakMap(); // what each row shows, so that an unchanged one is left alone
export const arrivals = new Set(); // ids of events first reported since the page was opened

const isFiltered = () => Object.values(filter).some(Boolean);

async function listed(status, pageCount) {
  const query = { ...filter, status, sort: byId("sort").value, limit: PAGE };
  const asked = Array.from({ length: pageCount }, (_, page) => source.events({ ...query, offset: page * PAGE }));
  const answers = await Promise.all(asked);
  // A live event can slip from one page to the next between two answers.
  const events = new Map(answers.flatMap((answer) => answer.events).map((event) => [event.id, event]));
  return { events: [...events.values()], total: answers[0].total };
}

function showList(name, { events, total }, ranks) {
  const list = byId(name);
  const old = new Map([...list.children].map((row) => [rows.get(row), row]));
  const wanted = events.map((event) => {
    const shown = [event, ranks.get(event.id), name === "events" && arrivals.has(event.id)];
    const key = clock.zone + JSON.stringify(shown);
    const row = old.get(key) ?? card(...shown);
    old.delete(key);
    rows.set(row, key);
    return row;
  });
  old.forEach((row) => row.remove());
  wanted.forEach((row, place) => list.children[place] === row || list.insertBefore(row, list.children[place] ?? null));
  byId(`more-${name}`).hidden = events.length >= total;
}

function whyEmpty(summary) {
  if (isFiltered()) return ["No event matches", "Try fewer words or a longer period."];
  if (summary.live && summary.state !== "stopped") return ["No events yet", "They appear here as they are detected."];
  return ["No events were found", ...(summary.notes.length ? summary.notes : ["Nothing rose clearly above the usual."])];
}

function showHeadings(summary, total) {
  const { since, until } = filter;
  const origin = summary.simulated ? "Simulated stream: every post is invented" : summary.inputs.join(", ");
  const span = summary.first && period(seconds(summary.first), seconds(summary.last));
  fill(byId("title"), count(summary.events, "event"), el("span", {}, ` in ${count(summary.posts, "post")}`));
  fill(byId("period"), [span, origin].filter(Boolean).join(" · "));
  const zoomed = since && until ? `, ${period(since, until)}` : "";
  const share = `${number(total)} of ${count(summary.events, "event")}`;
  const whole = source.follow || total === summary.events ? "Events" : `The strongest ${share}`;
  fill(byId("count"), isFiltered() ? share + zoomed : whole);
  byId("reset").hidden = !isFiltered();
  const [heading, ...reasons] = whyEmpty(summary);
  fill(byId("empty"), el("h3", {}, heading), reasons.map((reason) => el("p", {}, reason)));
  byId("empty").hidden = total > 0;
}

function showDates() {
  byId("since").value = filter.since ? fieldDate(filter.since) : "";
  byId("until").value = filter.until ? fieldDate(filter.until - 1) : "";
}

/** Fetch the overview, and return the function that draws it. */
export async function loadOverview(summary, refresh) {
  const strongest = (query) => source.events({ ...query, status: "event", sort: "rank" });
  const [events, ongoing, ranked, marked] = await Promise.all([
    listed("event", pages.events),
    listed("ongoing", pages.ongoing),
    strongest({ limit: source.follow ? MARKED : Infinity }),
    isFiltered() && strongest({ ...filter, limit: MARKED }),
  ]);
  const ranks = new Map(ranked.events.map((event, place) => [event.id, place + 1]));
  const onZoom = (since, until) => {
    Object.assign(filter, { since, until });
    showDates();
    refresh();
  };
  const showTimeline = () => {
    const host = byId("timeline");
    host.parentNode.hidden = !summary.posts;
    if (host.parentNode.hidden || host.querySelector(".u-over:active")) return; // a redraw would end the drag
    const pinned = (marked || ranked).events.slice(0, MARKED);
    const step = drawTimeline(host, { ...filter, volume: summary.volume, events: pinned, ranks, onZoom });
    fill(byId("volume-key"), `All posts ${per(step)}`);
  };
  return () => {
    document.title = `${count(summary.events, "event")} · Burstline`;
    keepingPlace(() => {
      showHeadings(summary, events.total);
      showList("events", events, ranks);
      showList("ongoing", ongoing, ranks);
      byId("topics").hidden = !ongoing.total;
      showTimeline();
    });
  };
}

export function listenToFilters(refresh) {
  const narrow = (change) => {
    Object.assign(filter, change);
    Object.assign(pages, { events: 1, ongoing: 1 });
    refresh();
  };
  let typing;
  byId("search").oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => narrow({ q: target.value.trim() }), TYPING_MS);
  };
  // A year is out of range while it is being typed.
  const bound = (field, later) => (field.value && field.validity.valid ? midnight(field.value, later) : null);
  byId("since").onchange = ({ target }) => narrow({ since: bound(target, 0) });
  byId("until").onchange = ({ target }) => narrow({ until: bound(target, 1) });
  byId("zone").addEventListener("change", showDates);
  byId("sort").onchange = () => narrow({});
  byId("reset").onclick = () => {
    byId("search").value = "";
    narrow({ q: "", since: null, until: null });
    showDates();
  };
  for (const name of Object.keys(pages)) {
    byId(`more-${name}`).onclick = () => {
      pages[name] += 1;
      refresh();
    };
  }
}
