// Chooses the view from the address, and keeps it up to date.

import { byId, eventAddress } from "./dom.js";
import { loadEvent } from "./event.js";
import { seconds } from "./format.js";
import { arrivals, listenToFilters, loadOverview } from "./overview.js";
import { source } from "./source.js";
import { offerZones, showAbout, showState } from "./status.js";

const GATHER_MS = 500; // live changes come in bunches

let current; // the run's summary
let connected = true;
let shownId = null; // null for the overview
let overviewScroll = 0;
let latestRequest = 0;
let gathering = null;

function addressedId() {
  const match = location.hash.match(/^#\/event\/(.+)/);
  return match && new URLSearchParams(`id=${match[1]}`).get("id"); // decodes, and forgives a stray "%"
}

function switchView(id, draw) {
  const left = shownId;
  if (left === null) overviewScroll = scrollY;
  shownId = id;
  byId("overview").hidden = id !== null;
  byId("event").hidden = id === null;
  draw();
  if (id === left) return;
  const target = id === null ? `.card a[href="${eventAddress({ id: left })}"]` : "#event h1";
  document.querySelector(target)?.focus({ preventScroll: true });
  scrollTo(0, id === null ? overviewScroll : 0);
}

async function refresh() {
  const request = ++latestRequest;
  const id = addressedId();
  let draw;
  try {
    if (!current) offerZones((current = await source.summary()), refresh);
    draw = await (id === null ? loadOverview(current, refresh) : loadEvent(id));
  } catch (error) {
    if (!source.follow) throw error;
    return showState("disconnected");
  }
  if (request !== latestRequest) return;
  if (source.follow) showState(connected ? current.state : "disconnected");
  showAbout(current);
  switchView(id, draw);
}

function refreshSoon() {
  gathering ??= setTimeout(() => {
    gathering = null;
    refresh();
  }, GATHER_MS);
}

history.scrollRestoration = "manual";
listenToFilters(refresh);
addEventListener("hashchange", refresh);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
let pageWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== pageWidth) refresh();
  pageWidth = innerWidth;
});
addEventListener("keydown", (press) => {
  if (press.key === "Escape" && shownId !== null) location.hash = "#/";
  if (press.key === "/" && shownId === null && !press.target.matches("input")) {
    press.preventDefault();
    byId("search").focus();
  }
});

await refresh();
const openedAt = current?.last; // by the stream's clock, which in a replay is not ours
source.follow?.({
  event(event) {
    if (!openedAt || seconds(event.detected_at) > seconds(openedAt)) arrivals.add(event.id);
    refreshSoon();
  },
  gone: () => refreshSoon(),
  summary(summary) {
    current &&= summary;
    refreshSoon();
  },
  open() {
    connected = true;
    refreshSoon(); // for whatever was missed
  },
  lost() {
    connected = false;
    showState("disconnected");
  },
});
