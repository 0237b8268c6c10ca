// An event as a row of a list, and the parts that other views share with it.

import { el, original } from "./dom.js";
import {
  capital,
  claim,
  count,
  headline,
  latest,
  moment,
  period,
  placeName,
  readable,
  seconds,
  timeAfter,
} from "./format.js";
import { eventAddress, storylineAddress } from "./view.js";

function sparkline({ volume, start, end }) {
  const peak = Math.max(...volume, 1);
  const bars = volume.map((posts) => el(posts ? "i" : "i.none", { style: { height: `${(100 * posts) / peak}%` } }));
  return el("div.spark", { role: "img", ariaLabel: `Posts from ${period(seconds(start), seconds(end))}` }, bars);
}

export const segments = (event) => event.segments.map((segment) => el("span.chip", { dir: "auto" }, readable(segment)));

export const marks = (event) => [
  event.wikipedia && el("span.mark.wiki", { title: event.wikipedia.title }, "Confirmed by Wikipedia"),
  !event.wikipedia &&
    event.checked === false &&
    el("span.mark.unchecked", { title: "Page views do not cover its hours" }, "Not checked"),
  event.group && el("span.mark.group", { dir: "auto", title: "Its group" }, readable(event.group)),
  event.mostly_copies && el("span.mark.copies", { title: "Most of its posts repeat another" }, "Mostly copies"),
];

/** Its kind, its place and its latest figures. */
export function whatAndWhere({ kind, place, figures }) {
  const about = [kind, place && placeName(place)].filter(Boolean).join(" in ");
  const claims = figures.length && `Posts claim ${latest(figures).map(claim).join(", ")}`;
  const text = [about, claims].filter(Boolean).join(". ");
  return text && el("p.claims", {}, capital(text));
}

/** Without names in the input, each post counts as its own author. */
export const sizes = (event) =>
  [!event.anonymous && count(event.authors, "author"), count(event.posts, "post")].filter(Boolean);

export function developmentList(event, sources = {}) {
  const item = (part, at) =>
    el(
      "li",
      { dataset: { id: `${event.id} ${part.detected_at}` } },
      el("b.number", {}, String(at + 1)),
      el("p", { dir: "auto" }, headline(part)),
      el(
        "div.byline",
        {},
        el("time", {}, timeAfter(event.start, part.start)),
        count(part.posts, "post"),
        original(sources[part.headline_post_id]),
      ),
    );
  return el("ol.developments", {}, event.developments.map(item));
}

function latestDevelopment({ start, developments }) {
  const part = developments.toSorted((a, b) => seconds(a.detected_at) - seconds(b.detected_at)).at(-1);
  return (
    part && el("p.latest", {}, el("b", {}, `Latest, ${timeAfter(start, part.start)} `), el("bdi", {}, headline(part)))
  );
}

export function card(event, { rank, kin, mark, isMerged, withLatest }) {
  const [size, ...otherSizes] = sizes(event);
  const { developments, status } = event;
  return el(
    "li.card",
    { dataset: { id: event.id } },
    el("span.rank", {}, rank && String(rank)),
    el(
      "div.story",
      {},
      el("h3", { dir: "auto" }, el("a", { href: eventAddress(event) }, headline(event))),
      withLatest && latestDevelopment(event),
      el(
        "div.tags",
        {},
        el("time", { dateTime: event.start }, moment(seconds(event.start))),
        whatAndWhere(event),
        mark && el(mark.isSeen ? "span.mark.seen" : "span.mark.new", {}, mark.label),
        isMerged && el("span.mark.merged", { title: "An event that was listed here proved to be this one" }, "Merged"),
        marks(event),
        segments(event),
        developments.length && el("span.muted", {}, count(developments.length, "development")),
        status === "event" && kin > 1 && el("a.kin", { href: storylineAddress(event) }, `Storyline of ${kin}`),
      ),
    ),
    sparkline(event),
    el(
      "div.size",
      {},
      el("b", {}, size),
      otherSizes.map((text) => el("span", {}, text)),
    ),
  );
}
