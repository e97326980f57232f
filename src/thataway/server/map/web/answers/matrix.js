// Travel times from each of several places to each of several others.

import { element, spoken } from "../dom.js";
import { distance, timeSpan } from "../format.js";
import { credit, mark } from "./common.js";

export function matrixTable({ origins, destinations, rows, attribution }, { pins, shortUnit }) {
  const from = pins.slice(0, origins.length);
  const to = pins.length > origins.length ? pins.slice(-destinations.length) : from;
  const heading = (pin, scope) =>
    element("th", { scope, "data-place": pin.id, title: pin.name }, mark(pin), spoken(pin.name));
  const cell = (seconds, metres) =>
    element(
      "td",
      {},
      seconds === null
        ? "No route"
        : seconds === 0
          ? "–"
          : [timeSpan(seconds), element("p.quiet", {}, distance(metres, shortUnit))],
    );
  const table = element(
    "table.matrix",
    {},
    element(
      "tr",
      {},
      element("th", { scope: "col" }, "From, to"),
      to.map((pin) => heading(pin, "col")),
    ),
    rows.map((row, at) =>
      element(
        "tr",
        {},
        heading(from[at], "row"),
        row.durationSeconds.map((one, column) => cell(one, row.distanceMeters[column])),
      ),
    ),
  );
  return [
    element(".scrolls", { tabindex: 0, role: "region", "aria-label": "Travel times" }, table),
    element(
      "ul.legend",
      {},
      pins.map((pin) => element("li", { "data-place": pin.id }, mark(pin), pin.name)),
    ),
    credit(attribution),
  ];
}
