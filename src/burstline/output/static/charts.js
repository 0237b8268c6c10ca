// The charts, drawn by uPlot.

import { el, fill } from "./dom.js";
import {
  DAY,
  FIGURES,
  claim,
  clock,
  compact,
  count,
  fieldDate,
  headline,
  hour,
  isoMinute,
  latest,
  midnight,
  moment,
  month,
  number,
  readable,
  seconds,
  shortDay,
} from "./format.js";
import { eventAddress, go } from "./view.js";

const LANES = 3;
const LANE_HEIGHT = 26;
const PIN_SIZE = 24;
// No half days, which would turn the daily rhythm into a comb.
const ROUND_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 1440, 2880, 10080].map((minutes) => minutes * 60);

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const binTimes = (start, step, length) => Array.from({ length }, (_, bin) => start + bin * step);
const closed = (values) => [...values, values.at(-1)];
const fromZero = (_, low, high) => [0, Math.max(high ?? 0, 1) * 1.08];
const steps = (line, area) => ({
  paths: uPlot.paths.stepped({ align: 1 }),
  stroke: colour(line),
  fill: area && colour(area),
  width: 1.25,
  points: { show: false },
});

function tickLabel(time, step) {
  if (time % 60) return "";
  if (step >= 28 * DAY) return month(time);
  return step >= DAY || hour(time) === "00:00" ? shortDay(time) : hour(time);
}

function axis(options) {
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return { font, stroke: colour("muted"), ticks: { show: false }, grid: { show: false }, ...options };
}

const countAxis = (options) =>
  axis({
    size: 42,
    space: 28,
    values: (_, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? compact(tick) : "")),
    ...options,
  });

const plots = new WeakMap();

/** Draw a chart in `host`, unless it shows the same already. `describe` words the bin under the pointer. */
function plot(host, data, { range, marked, describe, axes = [], hooks, ...options }) {
  const key = JSON.stringify([data, range, marked, clock.zone, host.clientWidth, colour("text")]);
  if (plots.get(host)?.key === key || plots.get(host)?.chart.select.width) return; // a redraw would end a drag
  plots.get(host)?.chart.destroy();
  const tip = el("div.tip", { hidden: true });
  const showTip = (chart) => {
    // A bar runs on from its time, so the nearest time may be the next bar's. The last only closes the line.
    const {
      cursor: { left },
      over,
    } = chart;
    const bin = data[0].findLastIndex((time) => time <= chart.posToVal(left, "x"));
    tip.hidden = left < 0 || bin < 0 || bin === data[0].length - 1;
    if (tip.hidden) return;
    fill(
      tip,
      el("b", {}, moment(data[0][bin])),
      describe(bin).map((line) => line && el("div", {}, line)),
    );
    tip.style.left = `${Math.max(0, left > over.clientWidth / 2 ? left - tip.offsetWidth - 10 : left + 10)}px`;
  };
  const settings = {
    width: host.clientWidth,
    height: host.clientHeight,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: "setSelect" in hooks, setScale: false, dist: 6 } },
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), clock.zone),
    scales: { x: { range }, y: { range: fromZero }, views: { range: fromZero } },
    axes: [
      axis({
        size: 34,
        gap: 12,
        space: 72,
        values: (_, ticks, i, space, step) => ticks.map((t) => tickLabel(t, step)),
      }),
      countAxis({ grid: { stroke: colour("line"), width: 1 } }),
      ...axes,
    ],
    hooks: { ...hooks, setCursor: [showTip], ready: [(chart) => chart.over.append(tip), ...hooks.ready] },
    ...options,
  };
  plots.set(host, { key, chart: new uPlot(settings, data, host) });
}

/** Hang an element over the chart at a time, in a lane above it, on a stem down to the axis. */
function hang(chart, node, x, lane) {
  const stem = el("i.stem");
  Object.assign(stem.style, { left: `${x}px`, top: `${-lane * LANE_HEIGHT - 6}px` });
  node.style.top = `${-(lane + 1) * LANE_HEIGHT}px`;
  chart.over.append(stem, node);
}

/** The volume in bins that are wide enough to read, for the period shown. Days begin at the zone's midnight. */
function coarsened({ start, step_seconds: fine, counts }, [from, to], width) {
  const least = Math.max(fine, (to - from) / (width / 3));
  const step = ROUND_STEPS.find((round) => round >= least && round % fine === 0) ?? Math.ceil(least / DAY) * DAY;
  const [first, date] = [seconds(start), fieldDate(from)];
  const origin = first + Math.round((midnight(date) - first) / fine) * fine;
  const edge = (bin) => (step < DAY ? origin + bin * step : midnight(date, (bin * step) / DAY));
  const edges = [edge(0)];
  while (edges.at(-1) < to) edges.push(edge(edges.length));
  const cuts = edges.map((time) => Math.max(Math.round((time - first) / fine), 0));
  const sums = cuts.slice(1).map((cut, bin) => counts.slice(cuts[bin], cut).reduce((sum, posts) => sum + posts, 0));
  return { step, data: [edges, closed(sums)] };
}

/** Strongest first, each pin takes a free place above the chart. The rest are ticks on the axis. */
function hangPins(chart, pins, lanes) {
  const width = chart.over.clientWidth;
  const taken = Array.from({ length: lanes }, () => []);
  let tries = Math.round(width / (pins[0]?.label ? 55 : 10));
  for (const { time, number, label, ...link } of pins) {
    const x = Math.min(Math.max(chart.valToPos(time, "x"), 0), width);
    link.tabIndex = -1; // the list serves keyboards
    chart.over.append(el("a.tick", { ...link, ariaHidden: "true", style: { left: `${x}px` } }));
    if (tries-- <= 0) continue;
    const pin = el("a.flag", link, el("b", {}, String(number ?? "•")), label && el("span", { dir: "auto" }, label));
    chart.over.append(pin);
    const size = pin.offsetWidth;
    const flipped = x + size > width + PIN_SIZE * 1.5;
    const left = flipped ? x - size + PIN_SIZE / 2 : x - PIN_SIZE / 2;
    const lane = taken.findLastIndex((spans) => spans.every(([from, to]) => left > to + 4 || left + size + 4 < from));
    if (lane < 0) {
      pin.remove();
      continue;
    }
    taken[lane].push([left, left + size]);
    pin.classList.toggle("flipped", flipped);
    pin.style.left = `${left}px`;
    hang(chart, pin, x, lane);
  }
}

/** A long drag takes whole days, and a short one minutes. Either way, From and To show exactly what it took. */
function zoomToDrag(chart) {
  const { left, width } = chart.select;
  if (!width) return;
  const [from, to] = [left, left + width].map((x) => chart.posToVal(x, "x"));
  chart.setSelect({ width: 0, height: 0 }, false);
  go(
    to - from < 2 * DAY
      ? { from: isoMinute(from), to: isoMinute(to + 59) }
      : { from: fieldDate(from), to: fieldDate(to - 1) },
  );
}

/** The stream's volume with the events marked. Returns the seconds in a bin. */
export function drawTimeline(host, { volume, since, until, events, ranks, zooms }) {
  const first = seconds(volume.start);
  const last = first + volume.counts.length * volume.step_seconds;
  const chosen = [Math.max(since ?? first, first), Math.min(until ?? last, last)];
  const range = chosen[0] < chosen[1] ? chosen : [first, last];
  const { step, data } = coarsened(volume, range, host.clientWidth);
  const pins = events.map((event) => ({
    time: seconds(event.start),
    number: ranks.get(event.id),
    label: readable(event.segments[0] ?? ""),
    href: eventAddress(event),
    title: headline(event),
  }));
  plot(host, data, {
    range,
    marked: pins,
    padding: [LANES * LANE_HEIGHT + 4, 22, 0, 0],
    series: [{}, steps("stream", "stream-area")],
    describe: (bin) => [count(data[1][bin], "post")],
    hooks: { ...(zooms && { setSelect: [zoomToDrag] }), ready: [(chart) => hangPins(chart, pins, LANES)] },
  });
  return step;
}

function markMoments(chart, event, lowestLane) {
  const moments = [
    ["First post", event.start, 1],
    ["Detected", event.detected_at, 0],
  ];
  for (const [name, time, lane] of moments) {
    const x = chart.valToPos(seconds(time), "x");
    const label = el("span.moment", {}, `${name} ${hour(seconds(time))}`);
    hang(chart, label, x, lowestLane + lane);
    label.style.left = `${Math.min(x, chart.over.clientWidth - label.offsetWidth)}px`;
  }
}

function developmentPins({ developments }) {
  const pin = (part, at) => ({
    time: seconds(part.start),
    number: at + 1,
    title: headline(part),
    onclick: () => document.querySelectorAll("#event .developments li")[at].scrollIntoView({ block: "center" }),
  });
  return developments.map(pin).sort((a, b) => developments[b.number - 1].score - developments[a.number - 1].score);
}

/** An event's posts against those expected, its developments and any page views, on one time axis. */
export function drawEvidence(
  host,
  { event, series: { start, end, is_cut: isCut, step_seconds: step, observed, expected } },
) {
  const times = [...binTimes(seconds(start), step, observed.length), seconds(end)];
  const tables = [[times, closed(observed), closed(expected ?? observed.map(() => null))]];
  const series = [{}, steps("accent", "accent-area"), { ...steps("text"), dash: [5, 4], width: 1.5 }];
  const shown = [times[0], times.at(-1)];
  const page = event.wikipedia;
  const axes = [];
  if (page?.views.length) {
    tables.push([binTimes(seconds(page.views_start), 3600, page.views.length + 1), closed(page.views)]);
    series.push({ ...steps("wiki"), scale: "views", width: 2 });
    axes.push(countAxis({ scale: "views", side: 1, stroke: colour("wiki") }));
    shown.push(seconds(page.hour) - 3 * 3600, seconds(page.hour) + 4 * 3600);
  }
  const data = uPlot.join(tables);
  const names = ["posts", "expected", "page views"];
  // Joined tables leave holes where only the other has a time. The value there is that of the bin in force.
  const inForce = (values, at) => values.findLast((value, bin) => bin <= at && value !== undefined);
  const describe = (at) =>
    data.slice(1).map((values, i) => {
      const value = i < 2 && data[0][at] >= times.at(-1) ? null : inForce(values, at);
      return (
        value != null && `${number(value)} ${names[i]}${!i && isCut && data[0][at] >= times.at(-2) ? " so far" : ""}`
      );
    });
  const pins = developmentPins(event);
  const lanes = Math.min(pins.length, 2);
  plot(host, data, {
    range: [Math.min(...shown), Math.max(...shown)],
    marked: [pins, event.start, event.detected_at],
    padding: [(2 + lanes) * LANE_HEIGHT + 4, axes.length ? 0 : 22, 0, 0],
    series,
    axes,
    describe,
    hooks: { ready: [(chart) => markMoments(chart, event, lanes), (chart) => hangPins(chart, pins, lanes)] },
  });
}

/** A line for each kind of toll. `tolls` are in order of time. */
export function drawTolls(host, tolls) {
  const times = [...new Set(tolls.map((toll) => seconds(toll.time)))];
  times.push(times.at(-1) + Math.max((times.at(-1) - times[0]) / 15, 300));
  const standing = times.map((time) => latest(tolls.filter((toll) => seconds(toll.time) <= time)));
  const lines = FIGURES.filter((what) => tolls.some((toll) => toll.what === what));
  const values = (what) => standing.map((figures) => figures.find((toll) => toll.what === what)?.value ?? null);
  plot(host, [times, ...lines.map(values)], {
    range: [times[0], times.at(-1)],
    padding: [8, 22, 0, 0],
    series: [{}, ...lines.map((what) => ({ ...steps(what), width: 2 }))],
    describe: (at) => [`Posts claim ${standing[at].map(claim).join(", ")}`],
    hooks: { ready: [] },
  });
}
