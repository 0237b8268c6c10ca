// The overview: the timeline or the map, and the lists of events.

import { card } from "./cards.js";
import { drawTimeline } from "./charts.js";
import { showMenus } from "./controls.js";
import { byId, el, fill, rowsOnScreen } from "./dom.js";
import { count, day, longDay, midnight, moment, number, per, period, seconds } from "./format.js";
import { showMap } from "./map.js";
import { source } from "./source.js";
import { notesOf } from "./status.js";
import { newsMark } from "./unseen.js";
import { OVERVIEW, address, filters, isFiltered, isInstant, isReversed, view } from "./view.js";

const PAGE = 50;
const MARKED = 200; // the strongest events, which the timeline marks
const NOTHING = { rows: [], sections: {}, total: 0, more: false };
const SECTIONS = { active: "Active in the last hour", earlier: "Earlier", posts: "Found only in their posts" };

const lengths = new Map(); // the rows asked for in each list of each view, once that is more than a page
const everListed = new Set();
let listedRows = new Map();
let grown = null; // the list that "Show more" was pressed under, and the rows that it had

const listKey = (name) => name + address({ ...OVERVIEW, zone: "" });
const cardsIn = (name) => [...byId(name).querySelectorAll(".card")];
export const eventsOnScreen = () =>
  rowsOnScreen()
    .map((row) => listedRows.get(row.dataset.id))
    .filter(Boolean);

/** However many events arrive above them, the rows being read stay in the list. */
function beingRead(name, place) {
  const cards = cardsIn(name);
  const read = place.rows.map(([row]) => row).filter((row) => cards.includes(row));
  const isReading = read.length && (place.scroll > 0 || byId(name).contains(place.focused));
  return isReading && byId(name).dataset.key === listKey(name)
    ? [...read, cards.at(-1)].map((row) => row.dataset.id)
    : [];
}

function sectionHeading(name, events) {
  const wholeDay = view.show === "days" && address({ show: "list", sort: "rank", from: name, to: name });
  return el(
    "li.section",
    { dataset: { key: name } },
    el("h2", {}, SECTIONS[name] ?? longDay(midnight(name))),
    el("span.muted", {}, count(events, "event") + (wholeDay ? " began" : "")),
    wholeDay && el("a", { href: wholeDay }, "The whole day"),
  );
}

function showList(name, { rows, sections, more }, ranks) {
  const old = new Map(cardsIn(name).map((row) => [row.dataset.id, row]));
  const query = address(OVERVIEW);
  const items = rows.flatMap((row, at) => {
    const { event, kin, section } = row;
    const isMerged = event.absorbed.some((id) => everListed.has(id));
    const extras = {
      rank: ranks.get(event.id),
      kin,
      mark: name === "events" && newsMark(row),
      isMerged,
      withLatest: view.show === "now",
    };
    const shows = JSON.stringify([event.revision, extras, query]); // a long list is not built again for one change
    const item = old.get(event.id)?.dataset.shows === shows ? old.get(event.id) : card(event, extras);
    item.dataset.shows = shows;
    everListed.add(event.id);
    return [section && section !== rows[at - 1]?.section && sectionHeading(section, sections[section]), item];
  });
  fill(byId(name), items);
  byId(name).dataset.key = listKey(name);
  const added = grown?.name === name && cardsIn(name)[grown.length];
  if (added) {
    added.querySelector("a").focus({ preventScroll: true });
    grown = null;
  }
  byId(`more-${name}`).hidden = !more;
}

function whyEmpty(summary, topics) {
  const said = (heading, reason) => [el("h3", {}, heading), el("p", {}, reason)];
  if (isReversed()) return said("From is later than To", "Change one of the dates.");
  if (summary.events) return said("No event matches", "Try fewer words, fewer filters or a longer period.");
  if (summary.live && summary.state !== "stopped")
    return said("No events yet", "They appear here as they are detected.");
  if (!summary.posts)
    return [...said("No posts were read", "Check the input, and any options that narrow it."), ...notesOf(summary)];
  const reason = [
    `An event is a burst against what was usual before it, and ${count(summary.posts, "post")} gave none to list.`,
    topics && "What they were about from the start is below.",
    "More posts from before a happening help. To learn why one was passed over, run: burstline explain",
  ];
  return [...said("No events were found", reason.filter(Boolean).join(" ")), ...notesOf(summary)];
}

function chosenPeriod() {
  const [from, to] = [view.from, view.to].map(
    (bound) => bound && (isInstant(bound) ? moment(seconds(bound)) : day(midnight(bound))),
  );
  return from && to ? [...new Set([from, to])].join(" to ") : (from && `from ${from}`) || (to && `up to ${to}`);
}

function showHeadings(summary, total, topics) {
  const origin = summary.simulated ? "Simulated stream: every post is invented" : summary.inputs.join(", ");
  const span = summary.first && period(seconds(summary.first), seconds(summary.last));
  fill(byId("title"), count(summary.events, "event"), el("span", {}, ` in ${count(summary.posts, "post")}`));
  fill(byId("period"), [span, origin].filter(Boolean).join(" · "));
  const share = [`${number(total)} of ${count(summary.events, "event")}`, view.place, chosenPeriod()];
  const whole = { now: "Latest news first", days: "The strongest of each day" }[view.show] ?? "Events";
  fill(byId("count"), isFiltered() ? share.filter(Boolean).join(", ") : whole);
  byId("reset").hidden = !isFiltered();
  byId("empty").hidden = total > 0;
  fill(byId("empty"), !total && whyEmpty(summary, topics));
}

/** Fetch the overview, and return the function that draws it. `place` is where the reader is, or last was, in it. */
export async function loadOverview(summary, place) {
  const chosen = filters();
  const ask = (query) => (isReversed() ? NOTHING : source.events({ ...chosen, ...query }));
  const listed = (name, query) =>
    ask({ ...query, rows: lengths.get(listKey(name)) ?? PAGE, through: beingRead(name, place) });
  const [events, ongoing, ranked, marked, choices, mapped] = await Promise.all([
    listed("events", { sort: { now: "now", days: "day" }[view.show] ?? view.sort, timezone: view.zone }),
    listed("ongoing", { status: "ongoing", sort: view.sort }),
    source.events({ sort: "rank", rows: source.isLive ? MARKED : Infinity }),
    isFiltered() && ask({ sort: "rank", rows: MARKED }),
    source.tally({}),
    view.show === "map" && source.tally({ ...chosen, place: "" }),
  ]);
  const ranks = new Map(ranked.rows.map(({ event }, at) => [event.id, at + 1]));
  return () => {
    document.title = `${count(summary.events, "event")} · Burstline`;
    showHeadings(summary, events.total, ongoing.total);
    showMenus(choices);
    showList("events", events, ranks);
    showList("ongoing", ongoing, ranks);
    listedRows = new Map(events.rows.map((row) => [row.event.id, row]));
    byId("topics").hidden = !ongoing.total;
    byId("map").hidden = !mapped;
    byId("volume").hidden = Boolean(mapped) || view.show === "now" || !summary.posts;
    if (mapped) showMap(isReversed() ? [] : mapped.places);
    if (!byId("volume").hidden) {
      const pinned = (marked || ranked).rows.slice(0, MARKED).map((row) => row.event);
      const step = drawTimeline(byId("timeline"), {
        ...chosen,
        volume: summary.volume,
        events: pinned,
        ranks,
        zooms: true,
      });
      fill(byId("volume-key"), `All posts ${per(step)}`);
    }
  };
}

export function listenToLists(show) {
  for (const name of ["events", "ongoing"]) {
    byId(`more-${name}`).onclick = () => {
      grown = { name, length: cardsIn(name).length };
      lengths.set(listKey(name), grown.length + PAGE);
      show();
    };
  }
}
