// Distances, durations and times, as a person reads them. Times are always those of the place.

const METRES_IN = { m: 1, yd: 0.9144, ft: 0.3048, km: 1000, mi: 1609.344 };
const LONGEST_SHORT_M = { km: 995, mi: 320 };

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Of a duration as the tools write it: "90s". */
export const seconds = (duration) => parseInt(duration ?? 0);

export const wholeMinutes = (totalSeconds) => Math.round(totalSeconds / 60);

export function timeSpan(totalSeconds) {
  const minutes = Math.max(1, wholeMinutes(totalSeconds));
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`.replace(" 0 min", "");
}

/** `shortUnit` is the country's: m, yd or ft. */
export function distance(metres, shortUnit) {
  const unit = shortUnit === "m" ? "km" : "mi";
  if (metres < LONGEST_SHORT_M[unit])
    return `${Math.max(1, Math.round(metres / METRES_IN[shortUnit] / 10)) * 10} ${shortUnit}`;
  const length = metres / METRES_IN[unit];
  return `${length.toFixed(length < 100 ? 1 : 0)} ${unit}`;
}

export function height(metres, shortUnit) {
  const unit = shortUnit === "ft" ? "ft" : "m";
  return `${Math.round(metres / METRES_IN[unit])} ${unit}`;
}

/** What a zone's clocks show at a time, as "2030-06-01T08:30". Swedish writes it nearly so. */
export const wallTime = (time, timeZone) =>
  new Date(time).toLocaleString("sv", { timeZone }).slice(0, 16).replace(" ", "T");

/** The time at which a zone's clocks show `wall`. */
export function timeOf(wall, timeZone) {
  const asUtc = (text) => Date.parse(`${text}Z`);
  const corrected = (guess) => guess + asUtc(wall) - asUtc(wallTime(guess, timeZone));
  // The first guess may lie on the other side of a change of the clocks.
  return new Date(corrected(corrected(asUtc(wall)))).toISOString();
}

// These take a wall time, or an RFC 3339 time with the place's own offset.
export const clock = (wall) => wall.slice(11, 16);
export const dayOf = (wall) => wall.slice(0, 10);
const dateText = (wall, parts) => new Date(dayOf(wall)).toLocaleDateString("en-GB", { timeZone: "UTC", ...parts });
export const weekday = (wall, length = "long") => dateText(wall, { weekday: length });
export const shortDate = (wall) => dateText(wall, { weekday: "short", day: "numeric", month: "short" });
export const fullDate = (wall) => dateText(wall, { dateStyle: "medium" });

export const zoneName = (timeZone) => `${timeZone.split("/").at(-1).replaceAll("_", " ")} time`;
