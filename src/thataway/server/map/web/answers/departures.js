// What leaves next from the stops at a place.

import { element } from "../dom.js";
import { clock, dayOf, distance, dotted, shortDate, zoneName } from "../format.js";
import { credit, delayBadge, headway, lineBadge, notice, platform, quiet } from "./common.js";

const AT_THE_STOP_M = 50;

export function departureBoard({ departures = [], alerts = [], attribution }, { pins, shortUnit }) {
  const lines = [...new Set(departures.map((one) => one.line))].sort();
  const row = (one) =>
    element(
      `li${one.cancelled ? ".cancelled" : ""}`,
      {},
      element("time", {}, clock(one.departureTime)),
      lineBadge(one, lines.indexOf(one.line)),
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
      element("ol.departures", {}, ones.map(row)),
    ]),
    !departures.length && quiet("No departures were found."),
    credit(attribution),
  ];
}
