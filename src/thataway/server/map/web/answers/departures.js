// What leaves next from the stops at a place.

import { button, element } from "../dom.js";
import { clock, dayOf, distance, dotted, shortDate, zoneName } from "../format.js";
import { credit, delayBadge, headway, lineBadge, notice, platform, pointingAt, quiet } from "./common.js";

const AT_THE_STOP_M = 50;

/** It comes from the name alone, so that a line keeps its colour as the board moves on. */
const colourNumber = (line) => [...line].reduce((sum, sign) => sum + sign.codePointAt(0), 0);

/** `map` is shown the stop of the departure that the reader is at. */
export function departureBoard({ departures = [], alerts = [], attribution }, { pins, stops, shortUnit }, map) {
  const row = (one) =>
    button(
      `.departure${one.cancelled ? ".cancelled" : ""}`,
      { id: `departure-${departures.indexOf(one)}`, ...pointingAt(() => stops[departures.indexOf(one)], map) },
      element("time", {}, clock(one.departureTime)),
      lineBadge(one, colourNumber(one.line)),
      element(
        "span.lines",
        {},
        element(
          "span",
          {},
          element("strong", {}, one.headsign),
          " ",
          one.cancelled ? element("span.bad", {}, "Cancelled") : delayBadge(one.delay),
        ),
        element(
          "span.quiet",
          {},
          dotted(
            one.stop,
            platform(one),
            one.distanceMeters > AT_THE_STOP_M && distance(one.distanceMeters, shortUnit),
            headway(one),
          ),
        ),
      ),
    );
  const days = [...Map.groupBy(departures, (one) => dayOf(one.departureTime))];
  return [
    alerts.map(notice),
    days.map(([day, ones]) => [
      quiet(dotted(shortDate(day), zoneName(pins[0].timeZone))),
      element(
        "ol.departures",
        {},
        ones.map((one) => element("li", {}, row(one))),
      ),
    ]),
    !departures.length && quiet("No departures were found."),
    credit(attribution),
  ];
}
