// Weather at a place.

import { credit, notices, placeHeading, quiet } from "../../answers/common.js";
import { weatherAhead, weatherNow } from "../../answers/weather.js";
import { skyText, temperature } from "../../answers/weather_words.js";
import { element } from "../../dom.js";
import { drawingOf } from "../../map/geometry.js";
import { isCalled, isLink, linkedPlace, withOwnName } from "../choosing.js";
import { form, oneOf, segmented, submitButton } from "../controls.js";
import { attempt, failure } from "../failure.js";
import { placeField } from "../field.js";
import { amended, go, href, locationOf, readPlace, writePlace } from "../state.js";

const UNITS = { c: { label: "°C" }, f: { label: "°F" } };
/** A restaurant called Memphis is not what "Memphis" means here. */
const AREAS = ["district", "town", "state", "country"];
const UNITS_ITEM = "thataway-units";

const usualUnits = () => localStorage.getItem(UNITS_ITEM) ?? (navigator.language === "en-US" ? "f" : "c");
const unitsIn = (params) => oneOf(params.get("units") ?? usualUnits(), Object.keys(UNITS));
const about = (place, units = usualUnits()) => href("weather", { at: writePlace(place), units });

export const weather = {
  label: "Weather",
  icon: "cloud-sun",
  tool: "lookup_weather",
  about,
  taking: (place, params) => !params.get("at") && about(place, unitsIn(params)),

  form(params, page) {
    const onPick = () => go(about(field.place, unitsIn(params)));
    const field = placeField({ id: "query", label: "Town or place", place: readPlace(params.get("at")), onPick }, page);
    const ask = (values) => {
      localStorage.setItem(UNITS_ITEM, values.get("units"));
      go(about(field.place, values.get("units")));
    };
    const units = segmented("units", "Units", UNITS, unitsIn(params));
    return form(
      { "aria-label": "Weather" },
      ask,
      element(".row", {}, field.element, units, submitButton("Get the forecast")),
    );
  },

  async answer(params, page, inquiry) {
    const [place, units] = [readPlace(params.get("at")), unitsIn(params)];
    if (!place.name) return { content: quiet("Type any town in the world, or click the map.") };
    if (!place.id && isLink(place.name)) return { redirect: about(await linkedPlace(place.name, inquiry), units) };
    // The tool knows nothing of the map's position, and would take a namesake abroad.
    const suggested = place.id ? [] : await inquiry.lookUp("suggestions", { text: place.name, ...page.map.centre });
    const nearby = suggested.find((one) => AREAS.includes(one.kind) && isCalled(one, place.name));
    if (nearby) return { redirect: about(nearby, units) };
    const result = await inquiry.callTool("lookup_weather", {
      location: locationOf(place),
      unitsSystem: units === "f" ? "IMPERIAL" : "METRIC",
    });
    const [answer, sent] = [result.structuredContent, drawingOf(result)];
    const pin = withOwnName(sent.pins[0], place);
    const query = {
      latitude: pin.latitude,
      longitude: pin.longitude,
      imperial: units === "f",
      day: params.get("day")?.match(/^\d{4}-\d\d-\d\d$/) ?? "",
    };
    const airRequest = { location: { placeId: pin.id }, capabilities: ["AIR_QUALITY", "POLLEN"] };
    // Not every service or continent has these, and a forecast is whole without them.
    const [[forecast, error], [airResult]] = await Promise.all([
      attempt(() => inquiry.lookUp("forecast", query)),
      attempt(() => inquiry.callTool("lookup_weather", airRequest)),
    ]);
    const air = airResult?.structuredContent ?? {};
    const ahead = forecast ? weatherAhead(forecast, (day) => go(amended({ day }), { replace: true })) : failure(error);
    return {
      title: `Weather in ${pin.name}`,
      status: `${pin.name}: ${temperature(answer.temperature)}, ${skyText(answer)}`,
      content: [
        placeHeading(pin),
        notices(answer),
        weatherNow(answer, air, forecast),
        ahead,
        credit(answer.attribution, air.attribution),
      ],
      drawing: { ...sent, pins: [pin] },
      selectedId: pin.id,
    };
  },
};
