// A storyline, as a timeline of its events and their developments.

import { developmentList, marks, sizes, whatAndWhere } from "./cards.js";
import { drawTimeline } from "./charts.js";
import { claimsSection, drawClaims } from "./claims.js";
import { byId, el, fill } from "./dom.js";
import { backLink, missing } from "./event.js";
import { count, headline, hour, longDay, period, readable, seconds } from "./format.js";
import { source } from "./source.js";
import { eventAddress, view } from "./view.js";

const ALL_ROWS = 1e6;
const LEAST_MARGIN = 600; // seconds on each side of the chart

function timelineEntry(event, number) {
  return el(
    "li.entry",
    { dataset: { id: event.id } },
    el(
      "div.tags",
      {},
      el("b.number", {}, String(number)),
      el("time", {}, hour(seconds(event.start))),
      el("span.muted", {}, sizes(event).join(", ")),
      marks(event),
    ),
    el("h3", { dir: "auto" }, el("a", { href: eventAddress(event) }, headline(event))),
    whatAndWhere(event),
    event.developments.length && developmentList(event),
  );
}

/** Fetch a storyline, and return the function that draws it. */
export async function loadStoryline(summary) {
  const page = byId("storyline");
  const [line, { rows }] = await Promise.all([
    source.storyline(view.id),
    source.events({ storyline: view.id, sort: "oldest", rows: ALL_ROWS }),
  ]);
  const events = rows.map((row) => row.event);
  const numbers = new Map(events.map((event, at) => [event.id, at + 1]));
  const figures = events.flatMap((event) => event.figures);
  return () => {
    const name = line ? readable(line.name) || "Storyline" : "No such storyline";
    document.title = `${name} · Burstline`;
    if (!line) return fill(page, backLink(), missing(name));
    const [start, end] = [line.start, line.end].map(seconds);
    const days = [...Map.groupBy(events, (event) => longDay(seconds(event.start)))].map(([day, entries]) =>
      el(
        "section.day",
        { dataset: { key: day } },
        el("h2", {}, day),
        el(
          "ol",
          {},
          entries.map((event) => timelineEntry(event, numbers.get(event.id))),
        ),
      ),
    );
    const keys = [el("span.key.stream", {}, "All posts"), el("span.key.pin", {}, "Its events, in order")];
    fill(
      page,
      backLink(),
      el("h1", { dir: "auto", tabIndex: -1 }, name),
      el(
        "p.muted",
        {},
        `A storyline of ${count(line.events, "event")} and ${count(line.posts, "post")}, ${period(start, end)}`,
      ),
      el("section.panel", { ariaLabel: "Its events over time" }, el("div.caption", {}, keys), el("div.chart.timeline")),
      claimsSection(figures),
      days,
    );
    const margin = Math.max((end - start) / 20, LEAST_MARGIN);
    const strongest = events.toSorted((a, b) => b.score - a.score);
    drawTimeline(page.querySelector(".timeline"), {
      volume: summary.volume,
      since: start - margin,
      until: end + margin,
      events: strongest,
      ranks: numbers,
    });
    drawClaims(page, figures);
  };
}
