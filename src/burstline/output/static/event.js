// One event, and why to believe it.

import { marks, segments } from "./cards.js";
import { drawEvidence } from "./charts.js";
import { postsCsv } from "./csv.js";
import { byId, el, eventAddress, fill, isWebAddress, keepingPlace, outLink } from "./dom.js";
import { clock, count, duration, headline, moment, number, per, period, readable, seconds } from "./format.js";
import { source } from "./source.js";

const section = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);
const figure = (name, value, remark) => el("div", {}, el("dt", {}, name), el("dd", {}, el("b", {}, value), remark));

function figures(event) {
  const { expected, independent_authors: independent, copies } = event;
  const delay = Math.max(seconds(event.detected_at) - seconds(event.start), 0);
  const usual = expected != null && `against ${expected < 0.1 ? "under 0.1" : number(expected)} expected`;
  const own = independent != null && `${number(independent)} in their own words`;
  return el(
    "dl.figures",
    {},
    figure("Posts", number(event.posts), usual),
    !event.anonymous && figure("Authors", number(event.authors), own),
    copies != null && figure("Copies", `${Math.round((100 * copies) / event.posts)}%`, count(copies, "repeated post")),
    figure("Detected after", duration(delay), moment(seconds(event.detected_at))),
  );
}

function whatAndWhere({ kind, place, figures: reported = [] }) {
  const latest = ["dead", "injured", "missing", "magnitude"].map((what) => reported.findLast((one) => one.what === what));
  const claims = latest
    .filter(Boolean)
    .map(({ what, value }) => (what === "magnitude" ? `${what} ${value.toFixed(1)}` : `${number(value)} ${what}`));
  const about = [kind, place && `${place.name} (${place.country})`].filter(Boolean).join(" in ");
  const text = [about, claims.length && `Posts claim ${claims.join(", ")}`].filter(Boolean).join(". ");
  return text && el("p.claims", {}, text[0].toUpperCase() + text.slice(1));
}

function evidence({ event, series }, host) {
  const keys = [
    el("span.key.observed", {}, `Its posts ${per(series.step_seconds)}`),
    series.expected && el("span.key.expected", {}, "Expected"),
    event.wikipedia?.views.length && el("span.key.views", {}, "Wikipedia views per hour (right)"),
  ];
  return el("section.panel", { ariaLabel: "Posts over time" }, el("div.caption", {}, keys), host);
}

function quote(post) {
  const byline = [
    post.author && el("bdi", {}, post.author),
    el("time", { dateTime: post.time }, moment(seconds(post.time))),
    isWebAddress(post.url) && outLink(post.url, "Original ↗"),
  ];
  return el("li.post", {}, el("div.byline", {}, byline), el("p", { dir: "auto" }, readable(post.text)));
}

function storyline({ event, earlier, later }) {
  const step = (other) =>
    el(
      "li",
      { ariaCurrent: other === event ? "true" : null },
      el("time", {}, moment(seconds(other.start))),
      other === event ? el("b", {}, "This event") : el("a", { href: eventAddress(other), dir: "auto" }, headline(other)),
    );
  const inOrder = (events) => events.toSorted((a, b) => seconds(a.start) - seconds(b.start));
  if (event.status === "ongoing") return section("Its first events", el("ol.storyline", {}, inOrder(later).map(step)));
  return section("Storyline", el("ol.storyline", {}, [...inOrder(earlier), event, ...inOrder(later)].map(step)));
}

function confirmation({ title, hour, z }) {
  const spike = `Its views rose ${number(z)} standard deviations above the usual at ${moment(seconds(hour))}.`;
  return section("Wikipedia", el("b", { dir: "auto" }, title.replaceAll("_", " ")), el("p.muted", {}, spike));
}

function download({ event, posts, download: address }) {
  const name = `event-${event.id}-posts.csv`;
  if (address) return el("a.button", { href: address, download: name }, "Download posts (CSV)");
  if (!posts?.length) return el("p.muted", {}, "Its posts are not kept here.");
  const onclick = () => {
    const href = URL.createObjectURL(postsCsv(event, posts));
    el("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  const partial = `This report holds the first ${number(posts.length)} of its ${number(event.posts)} posts. The option --posts writes them all.`;
  return [el("button", { onclick }, "Download posts (CSV)"), posts.length < event.posts && el("p.muted", {}, partial)];
}

function body(detail, chartHost) {
  const { event, first, representative, earlier, later } = detail;
  const kind = event.status === "ongoing" ? "Ongoing topic" : "Event";
  const links = event.links.map((url) => el("li", {}, outLink(url, readable(url).replace(/^https?:\/\/(www\.)?/, ""))));
  const typical = representative.filter((post) => post.id !== first?.id);
  const posts = [
    first && section("Earliest post in this data", el("ul.posts", {}, quote(first))),
    typical.length && section("Most representative posts", el("ul.posts", {}, typical.map(quote))),
  ];
  const context = [
    event.wikipedia && confirmation(event.wikipedia),
    earlier.length + later.length && storyline(detail),
    links.length && section("Top links", el("ul.links", {}, links)),
    section("Data", download(detail), el("p.muted", {}, `${kind} ${event.id}, score ${number(event.score)}`)),
  ];
  return [
    el("h1", { dir: "auto", tabIndex: -1 }, headline(event)),
    el("div.tags", {}, el("time", {}, period(seconds(event.start), seconds(event.end))), marks(event), segments(event)),
    whatAndWhere(event),
    figures(event),
    evidence(detail, chartHost),
    el("div.columns", {}, el("div", {}, posts), el("aside", {}, context)),
  ];
}

const missing = () =>
  el("div.empty", {}, el("h1", { tabIndex: -1 }, "No such event"), el("p", {}, "It may have been withdrawn, or belong to another run."));

const evidenceHost = el("div.evidence");
let drawn; // an unchanged event is left alone, so that selected text stays selected

/** Fetch an event, and return the function that draws it. */
export async function loadEvent(id) {
  const detail = await source.detail(id);
  return () => {
    document.title = `${detail ? headline(detail.event).slice(0, 80) : "No such event"} · Burstline`;
    const key = clock.zone + JSON.stringify(detail);
    if (key !== drawn) {
      const back = el("a.back", { href: "#/" }, "← All events");
      keepingPlace(() => fill(byId("event"), back, detail ? body(detail, evidenceHost) : missing()));
    }
    drawn = key;
    if (detail) drawEvidence(evidenceHost, detail);
  };
}
