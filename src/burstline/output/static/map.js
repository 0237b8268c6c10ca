// The events' places, on outlines that are part of the page.

import { byId, el, fill } from "./dom.js";
import { count } from "./format.js";
import { address, view } from "./view.js";

const UNITS = 10; // of the outlines, in a degree
const LEAST_DEGREES = 16;
const MARGIN = 1.25;

function extent(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return { middle: (low + high) / 2, length: Math.max((high - low) * MARGIN, LEAST_DEGREES) };
}

/** The part of the world that holds the places, in degrees, and in the shape of the frame. */
function frameOf(places, shape) {
  const points = places.length
    ? places
    : [
        { longitude: -140, latitude: -40 },
        { longitude: 140, latitude: 65 },
      ];
  const [across, down] = ["longitude", "latitude"].map((name) => extent(points.map((point) => point[name])));
  const stretch = 1 / Math.max(Math.cos((down.middle * Math.PI) / 180), 0.4); // meridians draw together
  const width = Math.max(across.length, down.length * shape * stretch);
  const height = width / shape / stretch;
  return { west: across.middle - width / 2, north: down.middle + height / 2, width, height };
}

export function showMap(places) {
  const host = byId("dots");
  const { west, north, width, height } = frameOf(places, host.clientWidth / host.clientHeight);
  byId("world").setAttribute("viewBox", [west, -north, width, height].map((degrees) => degrees * UNITS).join(" "));
  const most = Math.max(...places.map(({ events }) => events), 4);
  const dot = ({ place, latitude, longitude, events }) => {
    const name = `${place}: ${count(events, "event")}`;
    const style = {
      left: `${(100 * (longitude - west)) / width}%`,
      top: `${(100 * (north - latitude)) / height}%`,
      width: `${8 + 22 * Math.sqrt(events / most)}px`,
    };
    const isChosen = place === view.place;
    const href = address({ place: isChosen ? "" : place });
    return el("a.dot", {
      href,
      title: name,
      ariaLabel: name,
      ariaCurrent: String(isChosen),
      style,
      dataset: { key: place },
    });
  };
  fill(host, places.toSorted((a, b) => b.events - a.events).map(dot)); // so that no large dot hides a small one
  const placed = places.reduce((sum, { events }) => sum + events, 0);
  fill(byId("map-key"), `${count(placed, "event")} with a known place`);
}
