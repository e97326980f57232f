// Routes to compare, and the steps of the chosen one.

import { button, element, icon } from "../dom.js";
import {
  clock,
  counted,
  dayOf,
  distance,
  dotted,
  height,
  seconds,
  shortDate,
  timeSpan,
  wallTime,
  wholeMinutes,
  zoneName,
} from "../format.js";
import { pointAlong } from "../map/geometry.js";
import { credit, lineBadge, mark, pointingAt, quiet } from "./common.js";
import { elevationProfile } from "./elevation.js";
import { timeline } from "./timeline.js";

const [MINUTE_MS, HALF_A_MINUTE_MS] = [60_000, 29_999];

const stepsOf = (route) => (route.legs ?? []).flatMap((leg) => leg.steps ?? []);
const ridesOf = (route) => stepsOf(route).flatMap((step) => step.transitDetails ?? []);

/** When it leaves and arrives, each on the clocks of its own end. An answer without directions does not say. */
function endTimes(route, { pins }) {
  if (!route.departureTime) return null;
  const rounded = (time) => Date.parse(time) + HALF_A_MINUTE_MS;
  // Whoever has a bus to catch must not be told to leave later than they can.
  const hasRides = ridesOf(route).length > 0;
  const departure = hasRides ? route.departureTime : rounded(route.departureTime);
  // Rounded apart, the two times could differ by a minute more or less than the duration beside them.
  const arrival = hasRides ? rounded(route.arrivalTime) : departure + wholeMinutes(seconds(route.duration)) * MINUTE_MS;
  return [wallTime(departure, pins[0].timeZone), wallTime(arrival, pins.at(-1).timeZone)];
}

export const routeSummary = (route, { shortUnit }) =>
  dotted(timeSpan(seconds(route.duration)), distance(route.distanceMeters ?? 0, shortUnit));

export function routeChoices(routes, drawing, onChoose) {
  const isTransit = routes.some((route) => ridesOf(route).length);
  const choices = routes.map((route, number) => {
    const [rides, times] = [ridesOf(route), endTimes(route, drawing)];
    const changes = rides.filter((ride) => !ride.stayAboard).length - 1;
    const attributes = {
      id: `route-${number}`,
      "aria-pressed": number === drawing.chosen,
      onclick: () => onChoose(number),
    };
    const laterDay = times && dayOf(times[1]) !== dayOf(times[0]) && ` (${shortDate(times[1])})`;
    return button(
      ".choice",
      attributes,
      element(
        "span.title",
        {},
        element("strong", {}, timeSpan(seconds(route.duration))),
        element("span", {}, times && [`${clock(times[0])} – ${clock(times[1])}`, laterDay]),
      ),
      element(
        "span.rides.quiet",
        {},
        rides.map(lineBadge),
        !rides.length && isTransit && [icon("footprints"), "Walk · "],
        rides.length
          ? changes
            ? counted(changes, "change")
            : "Direct"
          : dotted(distance(route.distanceMeters ?? 0, drawing.shortUnit), climb(route, drawing.shortUnit)),
      ),
    );
  });
  return element(".choices", { role: "group", "aria-label": "Routes" }, choices);
}

function climb(route, shortUnit) {
  const metres = (route.legs ?? []).reduce((sum, leg) => sum + (leg.ascentMeters ?? 0), 0);
  return metres > 0 && `${height(metres, shortUnit)} of climbing`;
}

/** `map` is shown the point that the reader is at. */
export function routeDetails(route, drawing, map) {
  const { pins, lines, chosen, shortUnit } = drawing;
  const times = endTimes(route, drawing);
  const at = (metres) => pointAlong(lines[chosen], metres / (route.distanceMeters || 1));
  const starts = new Map();
  stepsOf(route).reduce((metres, step) => (starts.set(step, metres), metres + (step.distanceMeters ?? 0)), 0);
  const turns = (steps) =>
    element(
      "ol.turns",
      {},
      steps.map((step) => turn(step, shortUnit, () => at(starts.get(step)), map)),
    );
  const zones = new Set([pins[0], pins.at(-1)].map((pin) => zoneName(pin.timeZone)));
  return [
    times && quiet(dotted(shortDate(times[0]), [...zones].join(" to "))),
    elevationProfile(route.legs ?? [], shortUnit, (metres) => map.spot(metres === null ? null : at(metres))),
    ridesOf(route).length
      ? timeline(stepsOf(route), times, drawing, turns)
      : pins.map((pin, number) => [stopHeading(pin), route.legs?.[number]?.steps && turns(route.legs[number].steps)]),
    credit(route.attribution),
  ];
}

const stopHeading = (pin) =>
  element(
    "h2.waypoint",
    { "data-place": pin.id },
    mark(pin),
    element("span.lines", {}, pin.name, pin.address && element("span.quiet", {}, pin.address)),
  );

function turn(step, shortUnit, position, map) {
  const length = step.distanceMeters > 0 && element("span.quiet", {}, distance(step.distanceMeters, shortUnit));
  return element("li", {}, button(".turn", pointingAt(position, map), element("span", {}, step.instruction), length));
}
