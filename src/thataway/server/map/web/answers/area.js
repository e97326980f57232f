// The size of a reachable area.

import { element } from "../dom.js";
import { distance, timeSpan } from "../format.js";

const KM2_IN_A_SQUARE_MILE = 2.59;

export const areaTitle = (minutes, { name }) => (minutes > 0 ? `Within ${timeSpan(minutes * 60)} of ${name}` : name);

export function areaSummary({ squareKilometers, furthestMeters }, title, { shortUnit }) {
  const [size, unit] =
    shortUnit === "m" ? [squareKilometers, "km²"] : [squareKilometers / KM2_IN_A_SQUARE_MILE, "sq mi"];
  const furthest = distance(Math.max(...Object.values(furthestMeters)), shortUnit);
  const summary = element(
    "p",
    {},
    "About ",
    element("strong", {}, `${Number(size.toPrecision(2))} ${unit}`),
    `, and up to ${furthest} away.`,
  );
  return [element("h2", {}, title), summary];
}
