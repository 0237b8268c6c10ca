// The tolls and magnitudes of an event or a storyline, over time.

import { drawTolls } from "./charts.js";
import { el, original, section } from "./dom.js";
import { FIGURES, capital, claim, count, moment, seconds } from "./format.js";

const FEWEST_CHARTED = 3;

const inOrderOfTime = (figures) => figures.toSorted((a, b) => seconds(a.time) - seconds(b.time));
const tollsOf = (figures) => inOrderOfTime(figures).filter(({ what }) => what !== "magnitude");

/** `sources` has the addresses of the posts that first gave them. */
export function claimsSection(figures, sources = {}) {
  const row = (figure) =>
    el(
      "li",
      {},
      el("b", {}, claim(figure)),
      el(
        "div.byline",
        {},
        el("time", {}, moment(seconds(figure.time))),
        count(figure.authors, "source"),
        original(sources[figure.post_id]),
      ),
    );
  const [tolls, list] = [tollsOf(figures), el("ol.claimed", {}, inOrderOfTime(figures).map(row))];
  const keys = FIGURES.map(
    (what) => tolls.some((toll) => toll.what === what) && el(`span.key.${what}`, {}, capital(what)),
  );
  const charted = [
    el("div.panel", {}, el("div.caption", {}, keys), el("div.chart.tolls")),
    el("details", {}, el("summary", {}, `All ${count(figures.length, "claim")}`), list),
  ];
  const caveat = el(
    "p.muted",
    {},
    "Each is shown at its first report. Nothing has checked them, and they may count different things.",
  );
  return figures.length && section("Figures that posts claim", caveat, tolls.length < FEWEST_CHARTED ? list : charted);
}

export function drawClaims(page, figures) {
  const host = page.querySelector(".tolls");
  if (host) drawTolls(host, tollsOf(figures));
}
