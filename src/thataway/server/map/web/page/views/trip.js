// A trip as the address holds it, and as compute_routes takes it.

import { timeOf } from "../../format.js";
import { MODES, oneOf } from "../controls.js";
import { href, locationOf, readPlace, writePlace } from "../state.js";

export const MAX_STOPS = 26;
export const TIMINGS = { now: "Leave now", leave: "Leave at", arrive: "Arrive by" };

const OPTIONS = {
  avoidTolls: { label: "Avoid tolls", modes: ["drive"] },
  avoidHighways: { label: "Avoid motorways", modes: ["drive"] },
  avoidFerries: { label: "Avoid ferries", modes: ["drive", "walk", "cycle"] },
  wheelchair: { label: "Wheelchair", modes: ["walk", "transit"] },
  traffic: { label: "Live traffic", modes: ["drive"] },
  bestOrder: { label: "Quickest order of stops", modes: ["drive", "walk", "cycle"], leastStops: 4 },
};
const WALL_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d$/;

const readTime = (text) => (WALL_TIME.test(text) && Date.parse(text) ? text : "");

/** The options that apply to a trip, as [name, label]. The form shows these, and no other is ever sent. */
export const optionsFor = ({ mode, stops }) =>
  Object.entries(OPTIONS)
    .filter(([, { modes, leastStops = 0 }]) => modes.includes(mode) && stops.length >= leastStops)
    .map(([name, { label }]) => [name, label]);

/** `params` are those of the address, or a form's values. */
export function readTrip(params, stops = params.getAll("stop").slice(0, MAX_STOPS).map(readPlace)) {
  const padded = [...stops, readPlace(""), readPlace("")].slice(0, Math.max(2, stops.length));
  const trip = {
    stops: padded,
    mode: oneOf(params.get("mode"), Object.keys(MODES)),
    when: oneOf(params.get("when"), Object.keys(TIMINGS)),
  };
  const options = optionsFor(trip).flatMap(([name]) => (params.getAll("with").includes(name) ? name : []));
  return { ...trip, options, time: trip.when === "now" ? "" : readTime(params.get("time")) };
}

export const tripAddress = ({ stops, mode, when, time, options }) =>
  href("directions", { stop: stops.map(writePlace), mode, when: when !== "now" && when, time, with: options });

/** `timeZone` is that of the end to which the time belongs. */
export function routeRequest({ stops, mode, when, time, options }, timeZone, hasLiveTimetables) {
  const { traffic, bestOrder, ...modifiers } = Object.fromEntries(options.map((name) => [name, true]));
  const [origin, ...others] = stops.map(locationOf);
  const destination = others.pop();
  return {
    origin,
    destination,
    ...(others.length ? { intermediateWaypoints: others } : { computeAlternativeRoutes: true }),
    travelMode: MODES[mode].travelMode,
    ...(time && { [when === "arrive" ? "arrivalTime" : "departureTime"]: timeOf(time, timeZone) }),
    ...((traffic || (mode === "transit" && hasLiveTimetables)) && {
      routingPreference: "ROUTING_PREFERENCE_TRAFFIC_AWARE_OPTIMAL",
    }),
    ...(Object.keys(modifiers).length > 0 && { routeModifiers: modifiers }),
    ...(bestOrder && { optimizeWaypointOrder: true }),
    includeDirections: true,
    includePolyline: true,
  };
}
