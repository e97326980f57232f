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

export const quiet = (...children) => element("p.quiet", {}, children);
export const notice = (text) => element("p.notice", {}, icon("info"), element("span", {}, text));
export const notices = (answer) => (answer.notices ?? []).map(notice);

/** Credits the sources, which end a title. */
export function credit(...attributions) {
  const links = present(attributions).map(({ title, url }, at) => [
    at > 0 && "; ",
    outsideLink(url, title.split(" - ").at(-1)),
  ]);
  return element("p.credit", {}, "Source: ", links);
}

export const placeHeading = (place) =>
  element("header", {}, element("h2", {}, place.name), place.address && quiet(place.address));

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
