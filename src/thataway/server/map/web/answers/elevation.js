// The heights along a walk or a ride.

import { element, svg } from "../dom.js";
import { distance, dotted, height } from "../format.js";

const [WIDTH, HEIGHT, TOP, BOTTOM] = [360, 96, 14, 80];
/** A flat route is not stretched to look hilly. */
const LEAST_RANGE_M = 30;

/** Nothing unless every leg has heights. `onPoint` hears how many metres along the pointer is, or null. */
export function elevationProfile(legs, shortUnit, onPoint) {
  if (!legs.length || !legs.every((leg) => leg.elevationProfileMeters?.length > 1)) return null;
  let length = 0;
  const samples = legs.flatMap(({ elevationProfileMeters: heights, distanceMeters = 0 }) => {
    length += distanceMeters;
    return heights.map((metres, at) => [length - distanceMeters * (1 - at / (heights.length - 1)), metres]);
  });
  const heights = samples.map(([, metres]) => metres);
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const y = (metres) => BOTTOM - 6 - ((metres - low) / Math.max(LEAST_RANGE_M, high - low)) * (BOTTOM - 6 - TOP);
  const line = samples.map(([along, metres]) => `${(along / (length || 1)) * WIDTH},${y(metres)}`).join(" ");
  const sum = (field) =>
    height(
      legs.reduce((metres, leg) => metres + (leg[field] ?? 0), 0),
      shortUnit,
    );
  const range = `${height(low, shortUnit)} to ${height(high, shortUnit)}`;

  const cursor = svg("line.cursor", { y1: TOP, y2: BOTTOM });
  const reading = svg("text", { x: WIDTH / 2, y: HEIGHT - 2, "text-anchor": "middle" });
  const follow = ({ clientX, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    const share = Math.max(0, Math.min(1, (clientX - box.left) / box.width));
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, share * WIDTH);
    reading.textContent = `${height(heights[samples.findLastIndex(([along]) => along <= share * length)], shortUnit)} high`;
    onPoint(share * length);
  };
  const chart = svg(
    "svg.chart",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": `Elevation profile, ${range}`,
      onpointermove: follow,
      onpointerleave: () => onPoint(null),
    },
    svg("polygon.ground", { points: `0,${BOTTOM} ${line} ${WIDTH},${BOTTOM}` }),
    svg("polyline.heights", { points: line }),
    svg("text", { y: HEIGHT - 2 }, "Start"),
    svg("text", { x: WIDTH, y: HEIGHT - 2, "text-anchor": "end" }, distance(length, shortUnit)),
    svg("g.on-hover", {}, cursor, reading),
  );
  return element(
    "figure",
    {},
    element("figcaption.quiet", {}, dotted(`${sum("ascentMeters")} up`, `${sum("descentMeters")} down`, range)),
    chart,
  );
}
