// A trip by public transport, from stop to stop.

import { element, icon } from "../dom.js";
import { clock, counted, distance, dotted, seconds, timeSpan } from "../format.js";
import { delayBadge, headway, lineBadge, notice, platform, quiet, rideTone } from "./common.js";

const total = (steps, of) => steps.reduce((sum, step) => sum + of(step), 0);
const secondsBetween = (stop, later) => (Date.parse(later.time) - Date.parse(stop.time)) / 1000;

/** `times` are the wall times of its ends, and `turns(steps)` lists the steps of a walk. */
export function timeline(steps, times, { pins, shortUnit }, turns) {
  const rows = [stopRow(clock(times[0]), pins[0].name, "walk")];
  let [walk, previous, rides] = [[], null, 0];
  for (const step of steps) {
    const ride = step.transitDetails;
    if (!ride) {
      walk.push(step);
      continue;
    }
    const tone = rideTone(rides);
    rows.push(walkRow(walk, previous && change(previous, ride, walk), shortUnit, turns));
    rows.push(callRow(ride.departureStop, tone), rideRow(ride, rides), callRow(ride.arrivalStop, `${tone}.last`));
    [walk, previous, rides] = [[], ride, rides + 1];
  }
  rows.push(walkRow(walk, null, shortUnit, turns), stopRow(clock(times[1]), pins.at(-1).name, "walk.end"));
  return element("ol.timeline", {}, rows);
}

function change(from, to, walk) {
  if (to.stayAboard) return "Stay on board";
  const spare = secondsBetween(from.arrivalStop, to.departureStop) - total(walk, (step) => seconds(step.duration));
  return spare < 60 ? "Change, with no time to spare" : `Change, and wait ${timeSpan(spare)}`;
}

const stopRow = (time, name, tone, ...notes) =>
  element(`li.call.${tone}`, {}, element("time", {}, time), element("", {}, element("strong", {}, name), notes));

const callRow = (stop, tone) =>
  stopRow(
    stop.localTime,
    stop.name,
    tone,
    stop.platform && [" ", element("span.tag", {}, platform(stop))],
    stop.delay && [" ", delayBadge(stop.delay)],
  );

function rideRow(ride, number) {
  // As the clock times above and below it have it, which drop their seconds.
  const [boards, alights] = [ride.departureStop, ride.arrivalStop].map((stop) =>
    Math.floor(Date.parse(stop.time) / 60_000),
  );
  const lasts = timeSpan((alights - boards) * 60);
  const content = [
    element("p", {}, lineBadge(ride, number), ride.headsign && ` to ${ride.headsign}`),
    quiet(dotted(lasts, counted(ride.stopCount ?? 0, "stop"), headway(ride), ride.agency)),
    (ride.alerts ?? []).map(notice),
  ];
  return element(`li.stretch.${rideTone(number)}`, {}, element("", {}, content));
}

function walkRow(steps, note, shortUnit, turns) {
  const [metres, lasts] = [
    total(steps, (step) => step.distanceMeters ?? 0),
    total(steps, (step) => seconds(step.duration)),
  ];
  const summary = element(
    "summary",
    {},
    icon("footprints"),
    dotted(` Walk ${timeSpan(lasts)}`, distance(metres, shortUnit)),
  );
  const content = [steps.length > 0 && element("details", {}, summary, turns(steps)), note && quiet(note)];
  return (steps.length > 0 || note) && element("li.stretch.walk", {}, element("", {}, content));
}
