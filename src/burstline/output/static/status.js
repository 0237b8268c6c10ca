// What surrounds every view: the state of the run, and how to reproduce the result.

import { byId, el, fill, keepingPlace } from "./dom.js";
import { inChosenZone, number, period, seconds } from "./format.js";

const STATES = {
  ready: ["Live"],
  paused: ["Paused"],
  "warming-up": [
    "Warming up",
    "Burstline is learning what is usual in this stream. Events appear once it has enough history.",
  ],
  stalled: ["Stalled", "No posts have arrived for a while. Check the source; what you see may be out of date."],
  dropping: [
    "Dropping posts",
    "Many posts are late or unreadable, so events may be missed. Check the source and its times.",
  ],
  stopped: ["Not watching", "Nothing is being watched now. These are the stored events."],
  disconnected: [
    "Disconnected",
    "The server cannot be reached. What you see may be out of date; the page keeps trying.",
  ],
  refused: [
    "Token refused",
    "The server did not accept the token. Reload the page, and give the token as the password.",
  ],
  failing: ["Error"],
};

export function showState(state, message) {
  const [name, explanation = message ?? ""] = STATES[state];
  keepingPlace(() => {
    fill(Object.assign(byId("state"), { className: state, title: explanation }), name);
    fill(Object.assign(byId("notice"), { hidden: !explanation }), explanation);
  });
}

export const notesOf = (summary) => summary.notes.map((note) => el("p", {}, inChosenZone(note, summary.timezone)));

const facts = (pairs) =>
  el(
    "dl",
    {},
    pairs.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
  );

export function showAbout(summary) {
  const about = byId("about");
  about.hidden = false;
  fill(about.firstChild, `How this was made: Burstline ${summary.version}, method ${summary.method}`);
  const input = [
    ["Source", summary.simulated ? "A simulated stream" : summary.inputs.join(", ")],
    ["Posts", number(summary.posts)],
    ["Period", summary.first && period(seconds(summary.first), seconds(summary.last))],
  ];
  fill(
    about.lastChild,
    el("div", {}, el("h3", {}, "Input"), facts(input.filter(([, value]) => value)), notesOf(summary)),
    el("div", {}, el("h3", {}, "Settings"), facts(Object.entries(summary.settings))),
  );
}
