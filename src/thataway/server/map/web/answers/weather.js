// The weather now, by the hour, and for the days ahead.

import { button, element, spoken } from "../dom.js";
import { clock, dayOf, dotted, shortDate, wallTime, weekday, zoneName } from "../format.js";
import { quiet } from "./common.js";
import { hourlyChart } from "./weather_chart.js";
import { chanceOf, degrees, skyIcon, skyText, temperature, windText } from "./weather_words.js";

/** `weather` is the tool's answer for one moment or day, and `forecast` the server's hours and days. */
export function weatherNow(weather, { airQuality, pollen }, forecast) {
  const {
    temperature: present,
    maxTemperature,
    minTemperature,
    feelsLikeTemperature,
    relativeHumidity,
    uvIndex,
  } = weather;
  const [worst] = pollen?.pollenTypeInfo.toSorted((one, other) => other.indexInfo.value - one.indexInfo.value) ?? [];
  const readings = Object.entries({
    "Feels like": feelsLikeTemperature && temperature(feelsLikeTemperature),
    Wind: windText(weather.wind),
    Humidity: relativeHumidity >= 0 && `${relativeHumidity}%`,
    "UV index": uvIndex >= 0 && String(uvIndex),
    "Air quality": airQuality?.indexes[0].category.replace(/ air quality$/, ""),
    Pollen:
      worst &&
      (worst.indexInfo.value ? `${worst.indexInfo.category} (${worst.code.toLowerCase()})` : worst.indexInfo.category),
  }).filter(([, text]) => text);
  const figure = present ? temperature(present) : `${temperature(maxTemperature)} / ${temperature(minTemperature)}`;
  return [
    element(
      ".now",
      {},
      skyIcon(weather, present && forecast && isNight(weather.dateTime ?? forecast.now, forecast)),
      element("strong", {}, figure),
      element("span", {}, skyText(weather)),
    ),
    element(
      "dl.readings",
      {},
      readings.map(([name, text]) => element("", {}, element("dt", {}, name), element("dd", {}, text))),
    ),
  ];
}

export function weatherAhead(forecast, onDay) {
  const { days, hours, now, timeZone } = forecast;
  const today = dayOf(now);
  const shown = hours[0]?.day;
  const { sunriseTime, sunsetTime } = days.find((day) => day.day === shown)?.sunEvents ?? {};
  const sun = (name, time) => time && `${name} ${clock(wallTime(time, timeZone))}`;
  const [lowest, highest] = [Math.min, Math.max].map((extreme) =>
    extreme(...days.flatMap((day) => [day.minTemperature, day.maxTemperature]).flatMap((one) => one?.degrees ?? [])),
  );
  const rows = days.map((day, number) => {
    const range = element("span.range");
    const share = (one) => `${(100 * (one?.degrees - lowest)) / (highest - lowest || 1)}%`;
    range.style.setProperty("--from", share(day.minTemperature));
    range.style.setProperty("--to", share(day.maxTemperature));
    const chance = chanceOf(day);
    return button(
      ".day",
      { id: `day-${number}`, "aria-pressed": day.day === shown, title: skyText(day), onclick: () => onDay(day.day) },
      element("span", {}, day.day === today ? "Today" : `${weekday(day.day, "short")} ${Number(day.day.slice(-2))}`),
      skyIcon(day),
      spoken(skyText(day)),
      element("span.wet", {}, chance > 0 && [`${chance}%`, spoken(" chance of rain or snow")]),
      element("span.quiet", {}, spoken("low "), degrees(day.minTemperature)),
      range,
      element("span", {}, spoken("high "), temperature(day.maxTemperature)),
    );
  });
  return [
    element("h3", {}, shown === today ? "Next 24 hours" : shown ? shortDate(shown) : "By the hour"),
    hours.length > 1
      ? hourlyChart(hours, (hour) => isNight(hour.time, forecast))
      : quiet("The forecast has no hours that far ahead."),
    quiet(dotted(sun("Sunrise", sunriseTime), sun("Sunset", sunsetTime), zoneName(timeZone))),
    element("h3", {}, "Days ahead"),
    element(".days", { role: "group", "aria-label": "Days ahead" }, rows),
  ];
}

function isNight(time, { days, timeZone }) {
  const { sunriseTime, sunsetTime } = days.find(({ day }) => day === dayOf(wallTime(time, timeZone)))?.sunEvents ?? {};
  const [moment, rise, set] = [time, sunriseTime, sunsetTime].map(Date.parse);
  // Far north, a day's sunset may come before its sunrise.
  return rise < set ? moment < rise || moment > set : moment > set && moment < rise;
}
