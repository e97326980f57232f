// Lines and positions. A point is [longitude, latitude].

/** Google's encoded polyline. */
function decodePolyline(text) {
  const steps = (text.match(/[_-~]*[?-^]/g) ?? []).map((chunks) => {
    const number = [...chunks].reduceRight((sum, chunk) => sum * 32 + ((chunk.charCodeAt(0) - 63) & 31), 0);
    return number & 1 ? ~(number >> 1) : number >> 1;
  });
  const points = [];
  for (let index = 0, lat = 0, lng = 0; index < steps.length; index += 2) {
    lat += steps[index];
    lng += steps[index + 1];
    points.push([lng / 1e5, lat / 1e5]);
  }
  return points;
}

export const decodeAreas = (areas) => areas.map((rings) => rings.map(decodePolyline));

export const NO_DRAWING = { pins: [], lines: [], rides: [], stops: [], areas: [], chosen: 0, shortUnit: "m" };

/** What a tool's result puts on the map. `chosen` is the number of the line that stands out. */
export function drawingOf(result) {
  const sent = { ...NO_DRAWING, ...result._meta?.["thataway/drawing"] };
  return { ...sent, lines: sent.lines.map(decodePolyline), areas: decodeAreas(sent.areas).map((rings) => ({ rings })) };
}

export const pointOf = ({ longitude, latitude }) => [longitude, latitude];

/** The points that a view of a place must hold. */
export const cornersOf = (place) =>
  place.box ? [place.box.slice(0, 2).reverse(), place.box.slice(2).reverse()] : [pointOf(place)];

export const pointsOf = ({ pins, lines, stops, areas }) => [
  ...(pins.length === 1 && !lines.length && !areas.length ? cornersOf(pins[0]) : pins.map(pointOf)),
  ...lines.flat(),
  ...stops,
  ...areas.flatMap((area) => area.rings[0]),
];

export const boundsOf = (points) => points.reduce((box, point) => box.extend(point), new maplibregl.LngLatBounds());

/** The point at a share of a line's length. */
export function pointAlong(line, share) {
  const lengths = line
    .slice(1)
    .map((end, at) => maplibregl.LngLat.convert(line[at]).distanceTo(maplibregl.LngLat.convert(end)));
  let left = share * lengths.reduce((sum, length) => sum + length, 0);
  for (const [at, length] of lengths.entries()) {
    if (left < length)
      return line[at].map((degrees, axis) => degrees + ((line[at + 1][axis] - degrees) * left) / length);
    left -= length;
  }
  return line.at(-1);
}
