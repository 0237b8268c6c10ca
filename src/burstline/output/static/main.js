// Draws the view that the address names, and keeps a dashboard up to date.

import { listenToControls, showControls } from "./controls.js";
import { byId, fill, keepingPlace, readersPlace, returnTo } from "./dom.js";
import { loadEvent } from "./event.js";
import { eventsOnScreen, listenToLists, loadOverview } from "./overview.js";
import { Trouble, source } from "./source.js";
import { showAbout, showState } from "./status.js";
import { loadStoryline } from "./storyline.js";
import { loadUnseen, see, seeAll, showUnseen } from "./unseen.js";
import { OVERVIEW, defaults, go, readAddress, view } from "./view.js";

const PAGES = { overview: loadOverview, event: loadEvent, storyline: loadStoryline };
// A held connection would be quicker, but a browser allows only six to a server, and cannot tell when one has died.
const POLL_MS = 2000;

let summary; // of the run, as the page shows it
let drawn = { request: 0 };
let requests = 0;
let isPaused = false;
let trouble = null;
const leftAt = {}; // where the reader was in each page

function turnTo({ page, id }, draw) {
  const [host, left] = [byId(page), drawn.view];
  if (left) leftAt[left.page] = readersPlace();
  const place = page !== "event" && host.dataset.key === id && leftAt[page];
  if (host.dataset.key !== id && id) host.replaceChildren();
  host.dataset.key = id;
  for (const name in PAGES) byId(name).hidden = name !== page;
  draw();
  returnTo(place || { rows: [], scroll: 0 });
  const focused = place && host.contains(place.focused) ? place.focused : place?.rows?.[0]?.[0].querySelector("a");
  if (left) (focused?.isConnected ? focused : host.querySelector("h1")).focus({ preventScroll: true });
}

async function load() {
  const [request, wanted] = [++requests, view];
  const isOpen = drawn.view?.page === view.page && drawn.view.id === view.id;
  const drawPage = await PAGES[view.page](summary, (!isOpen && leftAt[view.page]) || readersPlace());
  if (wanted !== view || request < drawn.request) return; // a slow answer counts, unless it has been overtaken
  const draw = () => (drawPage(), showAbout(summary), showUnseen());
  if (drawn.view === view) keepingPlace(draw);
  else if (drawn.view?.page === view.page && drawn.view.id === view.id) draw();
  else turnTo(view, draw);
  drawn = { request, view, draw };
}

/** Do some work that asks the server, and say how things stand. */
async function reporting(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    trouble = error;
  }
  if (trouble) showState(trouble.state, trouble.message);
  else if (source.isLive) showState(isPaused ? "paused" : summary.state);
}

const countUnseen = () => source.isLive && loadUnseen(summary).then(showUnseen);
const show = () => summary && reporting(load);

function navigate() {
  readAddress();
  showControls();
}

let lastHeard;

async function update() {
  const latest = await source.summary();
  if (!summary) {
    Object.assign(defaults, {
      zone: latest.timezone,
      show: source.isLive && latest.state !== "stopped" ? "now" : "list",
    });
    navigate();
    listenToControls();
  } else if (latest.created !== summary.created) return location.reload(); // another store has taken its place
  const heard = JSON.stringify([latest, isPaused, location.hash]);
  if (heard === lastHeard && !trouble) return;
  if (!isPaused) {
    if (latest.revision !== summary?.revision || latest.last !== summary?.last) source.forget?.();
    summary = latest;
  }
  byId("pause").hidden = !source.isLive || (latest.state === "stopped" && !isPaused);
  await countUnseen();
  if (!isPaused || trouble) await load();
  [lastHeard, trouble] = [heard, null];
}

let wake = () => {};

async function follow() {
  // To ask again with a refused token would open the browser's password box every time.
  while (trouble?.state !== "refused") {
    const woken = new Promise((resolve) => (wake = resolve));
    await reporting(update).catch(reportError);
    await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, POLL_MS))]);
  }
}

const redraw = () => drawn.view === view && drawn.draw && keepingPlace(drawn.draw);

history.scrollRestoration = "manual";
listenToLists(show);
addEventListener("popstate", () => summary && (navigate(), show()));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
addEventListener("resize", redraw);
addEventListener("keydown", (press) => {
  if (press.key === "Escape" && view?.id) go(OVERVIEW);
  if (press.key === "/" && !view?.id && !press.target.matches("input")) {
    press.preventDefault();
    byId("q").focus();
  }
});

if (source.isLive) {
  for (const name of ["online", "visibilitychange"]) addEventListener(name, () => wake());
  // A row on an unattended screen has not been seen.
  for (const name of ["pointermove", "pointerup", "wheel", "keyup", "touchend"]) {
    addEventListener(name, () => !byId("unseen").hidden && !view.id && see(eventsOnScreen()) && redraw(), {
      passive: true,
    });
  }
  byId("see-all").onclick = () => seeAll() && redraw();
  byId("unseen").onclick = () => {
    delete leftAt.overview;
    scrollTo(0, 0);
  };
  byId("pause").onclick = () => {
    isPaused = !isPaused;
    fill(byId("pause"), isPaused ? "Resume" : "Pause");
    wake();
  };
  follow();
} else await update();
