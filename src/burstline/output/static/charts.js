// The two large charts, drawn by uPlot.

import { el, eventAddress, fill } from "./dom.js";
import { DAY, clock, compact, count, headline, hour, moment, month, number, readable, seconds, shortDay } from "./format.js";

const LANES = 3;
const LANE_HEIGHT = 26;
const PIN_SIZE = 24;
// No half days, which would turn the daily rhythm into a comb.
const ROUND_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 1440, 2880, 10080].map((minutes) => minutes * 60);

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const binTimes = (start, step, length) => Array.from({ length }, (_, bin) => start + bin * step);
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

/** Draw a chart in `host`, in place of its last. `describe` words the bin under the pointer. */
function plot(host, data, { range, describe, axes = [], hooks, ...options }) {
  plots.get(host)?.destroy();
  const tip = el("div.tip", { hidden: true });
  const showTip = ({ cursor: { idx, left }, over }) => {
    tip.hidden = idx == null;
    if (tip.hidden) return;
    fill(tip, el("b", {}, moment(data[0][idx])), describe(idx).map((line) => line && el("div", {}, line)));
    tip.style.left = `${Math.max(0, left > over.clientWidth / 2 ? left - tip.offsetWidth - 10 : left + 10)}px`;
  };
  const settings = {
    width: host.clientWidth,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: "setSelect" in hooks, setScale: false, dist: 6 } },
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), clock.zone),
    scales: { x: { range }, y: { range: fromZero }, views: { range: fromZero } },
    axes: [
      axis({ size: 34, gap: 12, space: 72, values: (_, ticks, i, space, step) => ticks.map((t) => tickLabel(t, step)) }),
      countAxis({ grid: { stroke: colour("line"), width: 1 } }),
      ...axes,
    ],
    hooks: { ...hooks, setCursor: [showTip], ready: [(chart) => chart.over.append(tip), ...hooks.ready] },
    ...options,
  };
  plots.set(host, new uPlot(settings, data, host));
}

/** Hang an element over the chart at a time, in a lane above it, on a stem down to the axis. */
function hang(chart, node, x, lane) {
  const stem = el("i.stem");
  Object.assign(stem.style, { left: `${x}px`, top: `${-lane * LANE_HEIGHT - 6}px` });
  node.style.top = `${-(lane + 1) * LANE_HEIGHT}px`;
  chart.over.append(stem, node);
}

/** The volume in bins that are wide enough to read, for the period shown. */
function coarsened({ start, step_seconds: fine, counts }, [from, to], width) {
  const least = Math.max(fine, (to - from) / (width / 3));
  const step = ROUND_STEPS.find((round) => round >= least && round % fine === 0) ?? Math.ceil(least / fine) * fine;
  const sums = Array(Math.ceil((counts.length * fine) / step)).fill(0);
  counts.forEach((posts, bin) => (sums[Math.floor((bin * fine) / step)] += posts));
  return { step, data: [binTimes(seconds(start), step, sums.length + 1), [...sums, sums.at(-1)]] };
}

/** Strongest first, each event takes a free place above the chart. The rest are ticks on the axis. */
function pinEvents(chart, events, ranks) {
  const width = chart.over.clientWidth;
  const taken = Array.from({ length: LANES }, () => []);
  let tries = Math.round(width / 55);
  for (const event of events) {
    const x = Math.min(Math.max(chart.valToPos(seconds(event.start), "x"), 0), width);
    const link = { href: eventAddress(event), title: headline(event), tabIndex: -1 }; // the list serves keyboards
    const tick = el("a.tick", { ...link, ariaHidden: "true" });
    tick.style.left = `${x}px`;
    chart.over.append(tick);
    if (tries-- <= 0) continue;
    const label = el("span", { dir: "auto" }, readable(event.segments[0] ?? ""));
    const pin = el("a.flag", link, el("b", {}, String(ranks.get(event.id) ?? "•")), label);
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

/** The stream's volume with the events marked. Returns the seconds in a bin. */
export function drawTimeline(host, { volume, since, until, events, ranks, onZoom }) {
  const first = seconds(volume.start);
  const last = first + volume.counts.length * volume.step_seconds;
  const chosen = [Math.max(since ?? first, first), Math.min(until ?? last, last)];
  const range = chosen[0] < chosen[1] ? chosen : [first, last];
  const { step, data } = coarsened(volume, range, host.clientWidth);
  const zoom = (chart) => {
    const { left, width } = chart.select;
    if (width > 0) onZoom(Math.floor(chart.posToVal(left, "x")), Math.ceil(chart.posToVal(left + width, "x")));
  };
  plot(host, data, {
    range,
    height: host.clientHeight,
    padding: [LANES * LANE_HEIGHT + 4, 22, 0, 0],
    series: [{}, steps("stream", "stream-area")],
    describe: (bin) => [count(data[1][bin], "post")],
    hooks: { setSelect: [zoom], ready: [(chart) => pinEvents(chart, events, ranks)] },
  });
  return step;
}

function markMoments(chart, event) {
  const moments = [["First post", event.start, 1], ["Detected", event.detected_at, 0]];
  for (const [name, time, lane] of moments) {
    const x = chart.valToPos(seconds(time), "x");
    const label = el("span.moment", {}, `${name} ${hour(seconds(time))}`);
    hang(chart, label, x, lane);
    label.style.left = `${Math.min(x, chart.over.clientWidth - label.offsetWidth)}px`;
  }
}

/** An event's posts against those expected, and any page views, on one time axis. */
export function drawEvidence(host, { event, series: { start, step_seconds: step, observed, expected } }) {
  const closed = (values) => [...values, values.at(-1)];
  const times = binTimes(seconds(start), step, observed.length + 1);
  const tables = [[times, closed(observed), closed(expected ?? observed.map(() => null))]];
  const series = [{}, steps("accent", "accent-area"), { ...steps("text"), dash: [5, 4], width: 1.5 }];
  const shown = [times[0], times.at(-1), seconds(event.detected_at) + step];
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
  const inForce = (values, at) => values.slice(0, at + 1).findLast((value) => value !== undefined);
  plot(host, data, {
    range: [Math.min(...shown), Math.max(...shown)],
    height: host.clientHeight,
    padding: [2 * LANE_HEIGHT + 4, axes.length ? 0 : 22, 0, 0],
    series,
    axes,
    describe: (at) =>
      data.slice(1).map((values, i) => inForce(values, at) != null && `${number(inForce(values, at))} ${names[i]}`),
    hooks: { ready: [(chart) => markMoments(chart, event)] },
  });
}
