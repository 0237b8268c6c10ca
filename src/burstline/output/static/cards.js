// An event as a row of a list.

import { el, eventAddress } from "./dom.js";
import { count, headline, moment, period, readable, seconds } from "./format.js";

function sparkline({ volume, start, end }) {
  const peak = Math.max(...volume, 1);
  const bars = volume.map((posts) => {
    const bar = el(posts ? "i" : "i.none");
    bar.style.height = `${(100 * posts) / peak}%`;
    return bar;
  });
  return el("div.spark", { role: "img", ariaLabel: `Posts from ${period(seconds(start), seconds(end))}` }, bars);
}

export const segments = (event) => event.segments.map((segment) => el("span.chip", { dir: "auto" }, readable(segment)));

export const marks = (event) => [
  event.wikipedia && el("span.mark.wiki", { title: event.wikipedia.title }, "Confirmed by Wikipedia"),
  event.group && el("span.mark.group", { dir: "auto", title: "Its group" }, event.group),
  event.mostly_copies && el("span.mark.copies", { title: "Most of its posts repeat another" }, "Mostly copies"),
];

export function card(event, rank, isNew) {
  const row = el(
    "li.card",
    {},
    el("span.rank", {}, rank && String(rank)),
    el(
      "div.story",
      {},
      el("h3", { dir: "auto" }, el("a", { href: eventAddress(event) }, headline(event))),
      el(
        "div.tags",
        {},
        el("time", { dateTime: event.start }, moment(seconds(event.start))),
        isNew && el("span.mark.new", {}, "New"),
        marks(event),
        segments(event),
      ),
    ),
    sparkline(event),
    event.anonymous
      ? el("div.size", {}, el("b", {}, count(event.posts, "post")))
      : el("div.size", {}, el("b", {}, count(event.authors, "author")), el("span", {}, count(event.posts, "post"))),
  );
  row.dataset.id = event.id;
  return row;
}
