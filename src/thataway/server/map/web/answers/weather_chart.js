// Temperature and rain by the hour, with the same figures in a table for screen readers.

import { element, svg } from "../dom.js";
import { clock } from "../format.js";
import { amountOf, chanceOf, degrees, skyIcon, skyText, temperature } from "./weather_words.js";

const [WIDTH, HEIGHT] = [360, 158];
const [WARMEST_Y, COLDEST_Y, GROUND_Y, TALLEST_BAR] = [46, 92, 126, 28];
const LABEL_EVERY = 3;
const ICON_PX = 22;
const LEAST_RANGE = 4;
/** An hour with this much has the tallest bar. */
const HEAVY = { mm: 4, in: 0.16 };

export function hourlyChart(hours, isNight) {
  const values = hours.map((hour) => hour.temperature.degrees);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = WIDTH / hours.length;
  const x = (at) => (at + 0.5) * step;
  const y = (at) => COLDEST_Y - ((values[at] - low) / Math.max(LEAST_RANGE, high - low)) * (COLDEST_Y - WARMEST_Y);
  const line = hours.map((_, at) => `${x(at)},${y(at)}`).join(" ");
  const text = (selector, at, top, content) => svg(selector, { x: x(at), y: top, "text-anchor": "middle" }, content);

  const bars = hours.map((hour, at) => {
    const { quantity, unit } = amountOf(hour);
    const height = TALLEST_BAR * Math.sqrt(Math.min(1, quantity / HEAVY[unit]));
    return quantity > 0 && svg("rect.rain", { x: at * step + 1, y: GROUND_Y - height, width: step - 2, height, rx: 2 });
  });
  const labels = hours.map((hour, at) => {
    const chance = Math.max(...hours.slice(Math.max(0, at - 1), at + 2).map((near) => chanceOf(near) ?? 0));
    return (
      at % LABEL_EVERY === 1 && [
        skyIcon(hour, isNight(hour), { x: x(at) - ICON_PX / 2, y: 2, width: ICON_PX, height: ICON_PX }),
        text("text.value", at, y(at) - 8, degrees(hour.temperature)),
        text("text", at, GROUND_Y + 14, clock(hour.time)),
        chance > 0 && text("text.wet", at, HEIGHT - 3, `${chance}%`),
      ]
    );
  });
  const tips = hours.map((hour, at) =>
    svg("rect.tip", { x: at * step, width: step, height: HEIGHT }, svg("title", {}, cells(hour).join(", "))),
  );
  const chart = svg(
    "svg.chart.hourly",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true },
    svg("polygon.warmth", { points: `${x(0)},${GROUND_Y} ${line} ${x(hours.length - 1)},${GROUND_Y}` }),
    bars,
    svg("polyline.temperatures", { points: line }),
    labels,
    tips,
  );
  const row = (tag, texts) =>
    element(
      "tr",
      {},
      texts.map((content) => element(tag, {}, content)),
    );
  const table = element(
    "table",
    {},
    row("th", ["Time", "Sky", "Temperature", "Rain or snow"]),
    hours.map((hour) => row("td", cells(hour))),
  );
  const isWet = hours.some((hour) => chanceOf(hour) > 0);
  const caption = isWet && element("figcaption.credit", {}, "Percentages are the chance of rain or snow.");
  return element("figure", {}, chart, element(".spoken", {}, table), caption);
}

function cells(hour) {
  const [{ quantity, unit }, chance] = [amountOf(hour), chanceOf(hour)];
  const wet = [chance >= 0 && `${chance}% chance`, unit && `${Number(quantity.toFixed(2))} ${unit}`]
    .filter(Boolean)
    .join(", ");
  return [clock(hour.time), skyText(hour), temperature(hour.temperature), wet || "not forecast"];
}
