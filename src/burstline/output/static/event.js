// One event, and why to believe it.

import { developmentList, marks, segments, whatAndWhere } from "./cards.js";
import { drawEvidence } from "./charts.js";
import { claimsSection, drawClaims } from "./claims.js";
import { postsCsv } from "./csv.js";
import { byId, el, fill, original, outLink, section } from "./dom.js";
import { count, duration, headline, moment, number, per, period, readable, seconds } from "./format.js";
import { source } from "./source.js";
import { seeEvent } from "./unseen.js";
import { OVERVIEW, address, eventAddress, storylineAddress, view } from "./view.js";

const measure = (name, value, remark) => el("div", {}, el("dt", {}, name), el("dd", {}, el("b", {}, value), remark));

function measures(event) {
  const { expected, independent_authors: independent, copies } = event;
  const delay = Math.max(seconds(event.detected_at) - seconds(event.start), 0);
  const usual = expected != null && `against ${expected < 0.1 ? "under 0.1" : number(expected)} expected`;
  const own = independent != null && `${number(independent)} in their own words`;
  return el(
    "dl.figures",
    {},
    measure("Posts", number(event.posts), usual),
    !event.anonymous && measure("Authors", number(event.authors), own),
    copies != null && measure("Copies", `${Math.round((100 * copies) / event.posts)}%`, count(copies, "repeated post")),
    measure("Detected after", duration(delay), moment(seconds(event.detected_at))),
  );
}

function evidence({ event, series }) {
  const keys = [
    el("span.key.observed", {}, `Its posts ${per(series.step_seconds)}`),
    series.expected && el("span.key.expected", {}, "Expected"),
    event.developments.length && el("span.key.pin", {}, "Developments"),
    event.wikipedia?.views.length && el("span.key.views", {}, "Wikipedia views per hour (right)"),
    series.is_cut && el("span.cut", {}, `The data ends at ${moment(seconds(series.end))}`),
  ];
  return el("section.panel", { ariaLabel: "Posts over time" }, el("div.caption", {}, keys), el("div.chart.evidence"));
}

function quote(post) {
  const byline = [
    post.author && el("bdi", {}, readable(post.author)),
    el("time", { dateTime: post.time }, moment(seconds(post.time))),
    original(post.url),
  ];
  return el(
    "li.post",
    { dataset: { id: post.id } },
    el("div.byline", {}, byline),
    el("p", { dir: "auto" }, readable(post.text)),
  );
}

function neighbours({ event, earlier, later }) {
  const step = (other) =>
    el(
      "li",
      { ariaCurrent: other === event ? "true" : null, dataset: { key: other.id } },
      el("time", {}, moment(seconds(other.start))),
      other === event
        ? el("b", {}, "This event")
        : el("a", { href: eventAddress(other), dir: "auto" }, headline(other)),
    );
  if (event.status === "ongoing") return section("Its first events", el("ol.storyline", {}, later.map(step)));
  const whole = el("a.whole", { href: storylineAddress(event) }, "The whole storyline →");
  return section("Storyline", el("ol.storyline", {}, [...earlier, event, ...later].map(step)), whole);
}

function spike({ hour, views, views_start: start }) {
  const at = views.length && (seconds(hour) - seconds(start)) / 3600;
  const before = views
    .slice(0, at)
    .filter((value) => value != null)
    .sort((a, b) => a - b);
  const when = `in the hour from ${moment(seconds(hour))}`;
  if (views[at] == null) return `Its views spiked ${when}.`;
  const usual = before.length ? `, against about ${number(before[before.length >> 1])} an hour before` : "";
  return `It had ${count(views[at], "view")} ${when}${usual}.`;
}

function confirmation({ wikipedia: page, checked }, project) {
  if (page) {
    const url = `https://${encodeURIComponent(project)}.wikipedia.org/wiki/${encodeURIComponent(page.title.replaceAll(" ", "_"))}`;
    return section(
      "Wikipedia",
      el("b", { dir: "auto" }, outLink(url, page.title.replaceAll("_", " "))),
      el("p.muted", {}, spike(page)),
    );
  }
  const why = checked
    ? "Not confirmed: no fitting page's views spiked."
    : "Not checked: the page views do not cover all of its hours.";
  return checked != null && section("Wikipedia", el("p.muted", {}, why));
}

function download({ event, held, downloadable, download: path }) {
  const name = `event-${event.id}-posts.csv`;
  if (path) return el("a.button", { href: `${path}?bom=1`, download: name }, "Download posts (CSV)");
  if (!held) return el("p.muted", {}, "Its posts are not kept here. The option --posts writes them all.");
  const onclick = async () => {
    const href = URL.createObjectURL(postsCsv(event, await source.posts(event.id)));
    el("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  const partial = `This report holds the first ${number(held)} of its ${number(downloadable)} posts. The option --posts writes them all.`;
  return [el("button", { onclick }, "Download posts (CSV)"), held < downloadable && el("p.muted", {}, partial)];
}

function body(detail, summary) {
  const { event, first, representative, next, sources, earlier, later } = detail;
  const kind = event.status === "ongoing" ? "Ongoing topic" : "Event";
  const links = event.links.map((url) => el("li", {}, outLink(url, readable(url).replace(/^https?:\/\/(www\.)?/, ""))));
  const others = (representative ?? next).filter((post) => post.id !== first?.id);
  const story = [
    event.developments.length && section("Developments", developmentList(event, sources)),
    claimsSection(event.figures, sources),
    first && section("Earliest post in this data", el("ul.posts", {}, quote(first))),
    others.length &&
      section(representative ? "Most representative posts" : "The next posts", el("ul.posts", {}, others.map(quote))),
  ];
  const context = [
    confirmation(event, summary.project),
    earlier.length + later.length && neighbours(detail),
    links.length && section("Top links", el("ul.links", {}, links)),
    section("Data", download(detail), el("p.muted", {}, `${kind} ${event.id}, score ${number(event.score)}`)),
  ];
  return [
    event.id !== view.id &&
      el(
        "p.notice",
        { role: "status" },
        "The event that you opened proved to be part of this one, and was merged into it.",
      ),
    el("h1", { dir: "auto", tabIndex: -1 }, headline(event)),
    el("div.tags", {}, el("time", {}, period(seconds(event.start), seconds(event.end))), marks(event), segments(event)),
    whatAndWhere(event),
    measures(event),
    evidence(detail),
    el("div.columns", {}, el("div", {}, story), el("aside", {}, context)),
  ];
}

export const backLink = () => el("a.back", { href: address(OVERVIEW) }, "← All events");
export const missing = (title) =>
  el(
    "div.empty",
    {},
    el("h1", { tabIndex: -1 }, title),
    el("p", {}, "It may have been withdrawn, or belong to another run."),
  );

/** Fetch an event, and return the function that draws it. */
export async function loadEvent(summary) {
  const page = byId("event");
  const shown = page.dataset.key === view.id ? [...page.querySelectorAll(".post")].map((post) => post.dataset.id) : [];
  const detail = await source.detail(view.id, shown);
  return () => {
    document.title = `${detail ? headline(detail.event).slice(0, 80) : "No such event"} · Burstline`;
    fill(page, backLink(), detail ? body(detail, summary) : missing("No such event"));
    if (!detail) return;
    drawEvidence(page.querySelector(".evidence"), detail);
    drawClaims(page, detail.event.figures);
    if (!document.hidden) seeEvent(detail.event.id);
  };
}
