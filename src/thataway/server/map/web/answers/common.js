// The parts that many answers have.

import { element, icon, outsideLink, present } from "../dom.js";
import { RIDE_COLOURS } from "../map/overlay.js";
import { toneOf } from "../map/pins.js";
import { seconds, timeSpan } from "../format.js";

const VEHICLE_ICONS = [
  [/BUS|COACH|TAXI/, "bus"],
  [/TRAM/, "tram-front"],
  [/FERRY/, "ship"],
  [/CABLE|GONDOLA|FUNICULAR|LIFT/, "cable-car"],
  [/RAIL|TRAIN|SUBWAY|METRO/, "train-front"],
];

const UNBROKEN = /((?<!\S)--?[a-z][a-z-]*|\d[\d.,]* (?:k?m|mi|yd|ft|min|h)\b)/;

/** The server's sentences, in which no line ends within a measure or a command's option. */
export const prose = (text) =>
  text.split(UNBROKEN).map((piece, at) => (at % 2 ? element("span.unbroken", {}, piece) : piece));

export const quiet = (...children) => element("p.quiet", {}, children);
export const notice = (text) => element("p.notice", {}, icon("info"), element("span", {}, prose(text)));
export const notices = (answer) => (answer.notices ?? []).map(notice);

/** Credits the sources, which end a title, each once. */
export function credit(...attributions) {
  const named = new Set();
  const links = present(attributions).flatMap(({ title, url }) => {
    const sources = title
      .split(" - ")
      .at(-1)
      .split(", ")
      .filter((name) => !named.has(name) && named.add(name));
    return sources.length ? outsideLink(url, sources.join(", ")) : [];
  });
  return element(
    "p.credit",
    {},
    "Source: ",
    links.map((link, at) => [at > 0 && ", ", link]),
  );
}

export const placeHeading = (place) =>
  element(
    "header",
    {},
    element("h2", {}, place.name),
    place.address !== place.name && place.address && quiet(place.address),
  );

/** The attributes of a button that marks `position()` on the map while it is pointed at, and goes there when pressed. */
export const pointingAt = (position, map) => ({
  onpointerenter: () => map.spot(position()),
  onpointerleave: () => map.spot(null),
  onclick: () => {
    map.fit([position()]);
    map.spot(position());
  },
});

export const mark = (pin) => element(`span.mark.${toneOf(pin)}`, {}, pin.mark);

export const rideTone = (number) => `ride-${number % RIDE_COLOURS}`;

export function lineBadge({ line, vehicle }, number = 0) {
  const [, name = "route"] = VEHICLE_ICONS.find(([pattern]) => pattern.test(vehicle)) ?? [];
  const kind = { role: "img", "aria-hidden": false, "aria-label": vehicle.toLowerCase().replaceAll("_", " ") };
  return element(`span.line.${rideTone(number)}`, {}, icon(name, kind), line);
}

/** Nothing where there is no live data. */
export function delayBadge(delay) {
  if (delay === undefined) return null;
  const late = seconds(delay);
  if (Math.abs(late) < 60) return element("span.good", {}, "on time");
  return element("span.bad", {}, `${timeSpan(Math.abs(late))} ${late > 0 ? "late" : "early"}`);
}

export const headway = (ride) => ride.headway && `about every ${timeSpan(seconds(ride.headway))}`;
export const platform = (stop) => stop.platform && `Platform ${stop.platform}`;
