// The size of a reachable area.

import { element } from "../dom.js";
import { distance } from "../format.js";

const KM2_IN_A_SQUARE_MILE = 2.59;

export function areaSummary({ squareKilometers, furthestMeters }, { shortUnit }) {
  const [size, unit] =
    shortUnit === "m" ? [squareKilometers, "km²"] : [squareKilometers / KM2_IN_A_SQUARE_MILE, "sq mi"];
  const furthest = distance(Math.max(...Object.values(furthestMeters)), shortUnit);
  return element(
    "p",
    {},
    "About ",
    element("strong", {}, `${Number(size.toPrecision(2))} ${unit}`),
    `, and up to ${furthest} away.`,
  );
}
