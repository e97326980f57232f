// Directions: routes between stops, and places along the chosen one.

import { notices, quiet } from "../../answers/common.js";
import { listed, placeList } from "../../answers/places.js";
import { routeChoices, routeDetails, routeSummary } from "../../answers/routes.js";
import { element } from "../../dom.js";
import { counted, wallTime } from "../../format.js";
import { NO_DRAWING, drawingOf } from "../../map/geometry.js";
import { choosePlace, withOwnName } from "../choosing.js";
import { MODES, chips, form, submitButton } from "../controls.js";
import { exportButtons } from "../exports.js";
import { attempt, failure } from "../failure.js";
import { Refusal } from "../server.js";
import { amended, current, go, readPosition, writePlace, writePosition } from "../state.js";
import { MAX_STOPS, readTrip, routeRequest, tripAddress } from "./trip.js";
import { markOf, tripForm, tripInForm } from "./trip_form.js";

const STOPS_ALONG = 8;
const KINDS_ALONG = {
  Fuel: "fuel",
  "EV chargers": "plug",
  Cafes: "coffee",
  Supermarkets: "shopping-cart",
  Toilets: "toilet",
};

const withStop = (trip, at, place) => tripAddress({ ...trip, stops: trip.stops.with(at, place) });

/** The trip that is being planned, or else a new one. */
const presentTrip = () => readTrip(current().view === "directions" ? current().params : new URLSearchParams());

export const directionsTo = (place) => withStop(presentTrip(), -1, place);
export const directionsFrom = (place) => withStop(presentTrip(), 0, place);

/** Nothing where no stop can be added. */
export function directionsVia(place) {
  const trip = presentTrip();
  const isPossible =
    trip.mode !== "transit" &&
    trip.stops.length < MAX_STOPS &&
    trip.stops.every((stop) => stop.id && stop.id !== place.id);
  return isPossible && tripAddress({ ...trip, stops: trip.stops.toSpliced(-1, 0, place) });
}

export const directions = {
  label: "Directions",
  icon: "route",
  tool: "compute_routes",
  about: directionsTo,
  form: tripForm,

  /** A click on the map fills the first empty stop. */
  taking(place) {
    const trip = tripInForm();
    const empty = trip.stops.findIndex((stop) => !stop.name);
    return empty >= 0 && withStop(trip, empty, place);
  },

  async answer(params, page, inquiry) {
    const trip = readTrip(params);
    const cards = await Promise.all(trip.stops.map((stop) => stop.id && inquiry.card(stop.id)));
    const pins = cards.flatMap((card, at) =>
      card ? { ...card, ...readPosition(trip.stops[at].id), mark: markOf(at) } : [],
    );
    const drawing = { ...NO_DRAWING, pins };
    if (trip.stops.some((stop) => !stop.name)) {
      return { content: quiet("Type each place, or click it on the map."), drawing };
    }
    if (trip.mode === "transit" && trip.stops.length > 2) {
      throw new Refusal(
        "A trip by public transport cannot have stops between its ends. Remove them, or travel another way.",
      );
    }
    const unsettled = trip.stops.findIndex((stop) => !stop.id);
    if (unsettled >= 0) {
      const { latitude, longitude } =
        cards.findLast((card, at) => card && at < unsettled) ?? cards.find(Boolean) ?? page.map.centre;
      const settled = (place) => amended({ stop: trip.stops.with(unsettled, place).map(writePlace), map: null });
      return choosePlace(trip.stops[unsettled].name, { latitude, longitude }, inquiry, settled);
    }
    const { timeZone } = cards.at(trip.when === "arrive" ? -1 : 0);
    if (trip.when !== "now" && !trip.time) {
      return { redirect: amended({ time: soon(page.coverage.now, trip.when, timeZone) }) };
    }
    const isLive = page.coverage.regions.some((region) => region.timetables.some((timetable) => timetable.isLive));
    const [result, error] = await attempt(() =>
      inquiry.callTool("compute_routes", routeRequest(trip, timeZone, isLive)),
    );
    // Where the stops lie often explains the failure.
    return error ? { content: failure(error), drawing } : routesAnswer(result, trip, params, page, inquiry);
  },
};

/** A time to start from: the next quarter of an hour, or for an arrival an hour after that. */
function soon(now, when, timeZone) {
  const quarter = 15 * 60_000;
  return wallTime((Math.floor(Date.parse(now) / quarter) + (when === "arrive" ? 5 : 1)) * quarter, timeZone);
}

async function routesAnswer(result, trip, params, page, inquiry) {
  const { routes = [] } = result.structuredContent;
  const chosen = routes[params.get("route")]?.duration ? Number(params.get("route")) : 0;
  const route = routes[chosen];
  const sent = drawingOf(result);
  const order = route?.optimizedIntermediateWaypointIndex?.map((index) => index + 1);
  const pins = sent.pins.map((pin, visit) => {
    const at = order?.[visit - 1] ?? visit;
    const stop = trip.stops[at];
    const onDrop = async (position) => {
      const id = writePosition(position);
      go(
        withStop(trip, at, {
          id,
          name: await inquiry.card(id).then(
            (card) => card.name,
            () => id,
          ),
        }),
      );
    };
    return { ...withOwnName(pin, stop), mark: markOf(at), onDrop };
  });
  const drawing = { ...sent, pins, chosen };
  const title = `${pins[0].name} to ${pins.at(-1).name}`;
  const caveats = notices(result.structuredContent);
  if (!route) return { title, status: "No route", content: [element("h2", {}, "There is no route"), caveats], drawing };

  const onLine = (number) => go(amended({ route: number }), { replace: true });
  const canStop = trip.mode !== "transit" && page.offers("search_along_route");
  const along = canStop ? await stopsAlong(route, trip, params, page, inquiry) : {};
  return {
    title,
    status: `${counted(routes.length, "route")}. ${routeSummary(route, drawing)}`,
    content: [
      routeChoices(routes, drawing, onLine),
      caveats,
      along.content,
      routeDetails(route, drawing, page.map),
      exportButtons(drawing, [route.attribution]),
    ],
    drawing: { ...drawing, pins: [...pins, ...(along.pins ?? [])] },
    places: along.places,
    onLine,
  };
}

async function stopsAlong(route, trip, params, page, inquiry) {
  const textQuery = params.get("along");
  const ask = (text) => go(amended({ along: text.trim(), place: null }));
  const input = element("input", {
    id: "along",
    name: "along",
    value: textQuery,
    placeholder: "Or anything else",
    "aria-label": "What to find along the way",
  });
  const section = (...found) =>
    element(
      "details.along",
      { open: Boolean(textQuery) },
      element("summary", {}, "Find a stop along the way"),
      chips(KINDS_ALONG, ask),
      form(
        {},
        (values) => ask(values.get("along")),
        element(".row", {}, input, submitButton("Find along the way", "send-along")),
      ),
      found,
    );
  if (!textQuery) return { content: section() };
  const { retrievalToken, encodedPolyline } = route;
  const course = retrievalToken ? { retrievalToken } : { encodedPolyline, travelMode: MODES[trip.mode].travelMode };
  try {
    const result = await inquiry.callTool("search_along_route", { textQuery, ...course, pageSize: STOPS_ALONG });
    const drawing = drawingOf(result);
    const places = await listed(result.structuredContent, drawing, inquiry.lookUp);
    const list = placeList(places, { ...page.cardHandlers, selectedId: params.get("place") });
    return { content: section(notices(result.structuredContent), list), pins: drawing.pins, places };
  } catch (error) {
    return { content: section(failure(error)) };
  }
}
