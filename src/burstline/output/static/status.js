// What surrounds both views: the state of the run, the time zone, and how to reproduce the result.

import { byId, el, fill } from "./dom.js";
import { clock, number, period, seconds } from "./format.js";

const STATES = {
  ready: ["Live"],
  "warming-up": ["Warming up", "Burstline is learning what is usual in this stream. Events appear once it has enough history."],
  stalled: ["Stalled", "No posts have arrived for a while. Check the source; what you see may be out of date."],
  dropping: ["Dropping posts", "Many posts are late or unreadable, so events may be missed. Check the source and its times."],
  stopped: ["Not watching", "Nothing is being watched now. These are the stored events."],
  disconnected: ["Disconnected", "The server cannot be reached. What you see may be out of date; the page keeps trying."],
};

export function showState(state) {
  const [name, explanation = ""] = STATES[state];
  if (byId("state").className === state) return;
  Object.assign(byId("state"), { className: state, textContent: name });
  Object.assign(byId("notice"), { hidden: !explanation, textContent: explanation });
}

export function offerZones(summary, onChange) {
  const local = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = new Map([[summary.timezone, summary.timezone], [local, `Local (${local})`], ["UTC", "UTC"]]);
  fill(byId("zone"), [...zones].map(([value, name]) => el("option", { value }, name)));
  clock.zone = summary.timezone;
  byId("zone").onchange = ({ target }) => {
    clock.zone = target.value;
    onChange();
  };
}

const settingText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const facts = (pairs) => el("dl", {}, pairs.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

export function showAbout(summary) {
  const about = byId("about");
  about.hidden = false;
  fill(about.firstChild, `How this was made: Burstline ${summary.version}, method ${summary.method}`);
  const input = [
    ["Source", summary.simulated ? "A simulated stream" : summary.inputs.join(", ")],
    ["Posts", number(summary.posts)],
    ["Period", summary.first && period(seconds(summary.first), seconds(summary.last))],
  ];
  const settings = Object.entries(summary.settings).map(([name, value]) => [name, settingText(value)]);
  fill(
    about.lastChild,
    el("div", {}, el("h3", {}, "Input"), facts(input), summary.notes.map((note) => el("p", {}, note))),
    el("div", {}, el("h3", {}, "Settings"), facts(settings)),
  );
}
