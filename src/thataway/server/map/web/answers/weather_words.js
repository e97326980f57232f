// Weather fields as icons and text.

import { icon } from "../dom.js";

// For each kind of sky, the icon by day and by night.
const SKY_ICONS = [
  [/THUNDER/, "cloud-lightning"],
  [/RAIN_AND_SNOW/, "cloud-hail"],
  [/SNOW/, "cloud-snow"],
  [/SHOWERS/, "cloud-sun-rain", "cloud-moon-rain"],
  [/LIGHT_RAIN/, "cloud-drizzle"],
  [/RAIN/, "cloud-rain"],
  [/PARTLY/, "cloud-sun", "cloud-moon"],
  [/CLEAR/, "sun", "moon"],
  [/CLOUDY/, "cloud"],
];
const UNITS = {
  CELSIUS: "°C",
  FAHRENHEIT: "°F",
  KILOMETERS_PER_HOUR: "km/h",
  MILES_PER_HOUR: "mph",
  MILLIMETERS: "mm",
  INCHES: "in",
};

export function skyIcon(weather, isNight, attributes) {
  const [, day = "info", night = day] =
    SKY_ICONS.find(([pattern]) => pattern.test(weather.weatherCondition?.type)) ?? [];
  return icon(isNight ? night : day, attributes);
}

export const skyText = (weather) => weather.weatherCondition?.description.text ?? "Sky not forecast";
export const degrees = (value) => (value ? `${Math.round(value.degrees)}°` : "–");
export const temperature = (value) => (value ? `${Math.round(value.degrees)} ${UNITS[value.unit]}` : "–");
export const chanceOf = (weather) => weather.precipitation?.probability?.percent;

/** Rain and melted snow together. */
export function amountOf({ precipitation }) {
  const parts = [precipitation?.qpf, precipitation?.snowQpf].filter(Boolean);
  return { quantity: parts.reduce((sum, part) => sum + part.quantity, 0), unit: UNITS[parts[0]?.unit] };
}

export function windText(wind) {
  const from =
    wind?.direction?.cardinal
      .match(/NORTH|SOUTH|EAST|WEST/g)
      .map((side) => side[0])
      .join("") ?? "";
  return wind?.speed && `${Math.round(wind.speed.value)} ${UNITS[wind.speed.unit]} ${from}`.trim();
}
