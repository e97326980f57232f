// Draws an answer's areas and routes.

import { pointOf } from "./geometry.js";
import { toneOf } from "./pins.js";

export const RIDE_COLOURS = 4;

const AREA_OPACITY = 0.14;
const PICK_WIDTH_PX = 16;

/** `project` turns a point into a screen position. */
export function paintDrawing(pen, { pins, areas, lines, rides, stops, chosen }, spot, project, colour) {
  const stroke = (path, name, lineWidth, dashes = []) => {
    pen.setLineDash(dashes);
    Object.assign(pen, { strokeStyle: colour(name), lineWidth }).stroke(path);
    pen.setLineDash([]);
  };
  const cased = (line, name, width) => {
    const path = pathOf([line], project);
    stroke(path, "paper", width + 3);
    stroke(path, name, width);
  };
  const dot = (point, name, radius) => {
    const [path, { x, y }] = [new Path2D(), project(point)];
    path.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colour("paper") }).fill(path);
    stroke(path, name, 3);
  };

  for (const { rings, tone = "accent", isPending } of areas) {
    const path = pathOf(rings, project, Infinity);
    Object.assign(pen, { fillStyle: colour(tone), globalAlpha: AREA_OPACITY }).fill(path, "evenodd");
    pen.globalAlpha = 1;
    stroke(path, tone, 2, isPending ? [6, 6] : []);
  }
  for (const line of lines.filter((_, number) => number !== chosen)) cased(line, "other-route", 5);
  const [line, spans = []] = [lines[chosen], rides[chosen]];
  // A place may lie some way from the street at which its route ends.
  const waypoints = line?.length ? pins.filter((pin) => toneOf(pin) === "stop").map(pointOf) : [];
  const gaps = waypoints.length ? [0, -1].map((end) => [waypoints.at(end), line.at(end)]) : [];
  stroke(pathOf(gaps, project), "walk", 3, [0.1, 6]);
  if (line && !spans.length) cased(line, "accent", 6);
  if (spans.length) {
    const ends = [0, ...spans.flat(), line.length - 1];
    const walks = Array.from({ length: spans.length + 1 }, (_, walk) =>
      line.slice(ends[2 * walk], ends[2 * walk + 1] + 1),
    );
    stroke(pathOf(walks, project), "paper", 9);
    stroke(pathOf(walks, project), "walk", 5.5, [0.1, 8]);
    for (const [ride, [first, last]] of spans.entries())
      cased(line.slice(first, last + 1), `ride-${ride % RIDE_COLOURS}`, 6);
    for (const [end, at] of spans.flat().entries()) dot(line[at], `ride-${(end >> 1) % RIDE_COLOURS}`, 5);
  }
  if (line?.length && !waypoints.length) for (const end of [0, -1]) dot(line.at(end), "ink", 5);
  for (const stop of stops) dot(stop, "accent", 5);
  if (spot) dot(spot, "ink", 6);
}

/** The number of the line, other than the chosen one, at a screen position; or -1. */
export function otherLineAt(pen, { lines, chosen }, { x, y }, project) {
  pen.save();
  pen.resetTransform();
  pen.lineWidth = PICK_WIDTH_PX;
  const hits = lines.map((line) => pen.isPointInStroke(pathOf([line], project), x, y));
  pen.restore();
  return hits[chosen] ? -1 : hits.indexOf(true);
}

/** A line that crosses the 180th meridian leaves the map at one side, and comes back at the other. */
function pathOf(lines, project, longestStep = 180) {
  const path = new Path2D();
  for (const line of lines) {
    for (const [index, point] of line.entries()) {
      const { x, y } = project(point);
      const isJoined = index && Math.abs(point[0] - line[index - 1][0]) <= longestStep;
      path[isJoined ? "lineTo" : "moveTo"](x, y);
    }
  }
  return path;
}
