// The form for directions.

import { button, element, icon, iconButton, part } from "../../dom.js";
import { MODES, form, segmented, select } from "../controls.js";
import { placeField } from "../field.js";
import { go, readPlace } from "../state.js";
import { MAX_STOPS, TIMINGS, optionsFor, readTrip, tripAddress } from "./trip.js";

export const markOf = (number) => String.fromCharCode("A".charCodeAt(0) + number);

let areOptionsOpen = false;

/** The trip as the latest form has it, with what has been typed and not yet sent. */
export let tripInForm;

export function tripForm(params, page) {
  const trip = readTrip(params);
  const count = trip.stops.length;
  tripInForm = () =>
    readTrip(
      new FormData(made),
      fields.map((field) => field.place),
    );
  /** Asks for the trip in the form, with its stops rearranged. */
  const ask = (rearranged = (stops) => stops) =>
    go(tripAddress({ ...tripInForm(), stops: rearranged(tripInForm().stops) }));
  const askAndMoveOn = () => {
    ask();
    [...document.querySelectorAll(".stops input")].find((input) => !input.value)?.focus();
  };
  const move = (from, to) => {
    ask((stops) => stops.with(from, stops[to]).with(to, stops[from]));
    part(to ? `up-${to}` : "stop-0").focus();
  };
  const addStop = () => {
    ask((stops) => [...stops, readPlace("")]);
    part(`stop-${count}`).focus();
  };

  const labels = trip.stops.map((_, at) => (at === 0 ? "From" : at === count - 1 ? "To" : `Stop ${markOf(at)}`));
  const fields = trip.stops.map((place, at) =>
    placeField({ id: `stop-${at}`, label: labels[at], place, onPick: askAndMoveOn }, page),
  );
  const swap = iconButton("arrow-up-down", "Swap start and end", {
    id: "swap",
    onclick: () => ask((stops) => stops.toReversed()),
  });
  const adding = { id: "add-stop", onclick: addStop, disabled: trip.mode === "transit" || count >= MAX_STOPS };
  const add = count > 2 ? button("", adding, icon("plus"), "Add a stop") : iconButton("plus", "Add a stop", adding);
  const rows = fields.map((field, at) =>
    element(
      "li.row",
      {},
      element("span.mark.stop", { "aria-hidden": true }, markOf(at)),
      field.element,
      at === 0
        ? swap
        : count === 2
          ? add
          : iconButton("arrow-up", `Move ${markOf(at)} up`, { id: `up-${at}`, onclick: () => move(at, at - 1) }),
      count > 2 &&
        iconButton("x", `Remove ${markOf(at)}`, {
          id: `remove-${at}`,
          onclick: () => ask((stops) => stops.toSpliced(at, 1)),
        }),
    ),
  );

  const boxes = optionsFor(trip).map(([value, label]) =>
    element(
      "label",
      {},
      element("input", { type: "checkbox", id: value, name: "with", value, checked: trip.options.includes(value) }),
      label,
    ),
  );
  const options = element(".options", { id: "options", hidden: !areOptionsOpen }, boxes);
  const toggleOptions = ({ currentTarget }) => {
    currentTarget.ariaExpanded = areOptionsOpen = !areOptionsOpen;
    options.hidden = !areOptionsOpen;
  };
  const time = element("input", {
    type: "datetime-local",
    id: "time",
    name: "time",
    value: trip.time,
    "aria-label": "Local date and time",
    oninput: page.withdrawAnswer,
  });
  const made = form(
    { "aria-label": "Directions" },
    () => ask(),
    segmented("mode", "How to travel", MODES, trip.mode),
    element("ol.stops", {}, rows),
    element(
      ".row.wraps",
      {},
      select("when", "When", TIMINGS, trip.when),
      trip.when !== "now" && time,
      button(
        "",
        { id: "show-options", "aria-expanded": areOptionsOpen, "aria-controls": "options", onclick: toggleOptions },
        icon("sliders-horizontal"),
        trip.options.length ? `Options (${trip.options.length})` : "Options",
      ),
      count > 2 && add,
      element("button.primary.last", { id: "send" }, "Go"),
    ),
    options,
  );
  return made;
}
