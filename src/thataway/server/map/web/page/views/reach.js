// The area that can be reached from a place, and what lies in it.

import { areaSummary, areaTitle } from "../../answers/area.js";
import { credit, notices, quiet } from "../../answers/common.js";
import { listed, placeList } from "../../answers/places.js";
import { element } from "../../dom.js";
import { timeSpan } from "../../format.js";
import { drawingOf } from "../../map/geometry.js";
import { choosePlace } from "../choosing.js";
import { MODES, form, oneOf, segmented, select, submitButton } from "../controls.js";
import { placeField } from "../field.js";
import { go, href, locationOf, readPlace, writePlace } from "../state.js";

const STREET_MODES = { walk: MODES.walk, cycle: MODES.cycle, drive: MODES.drive };
const MINUTES = Object.fromEntries(
  [5, 10, 15, 20, 30, 45, 60, 90, 120].map((minutes) => [minutes, timeSpan(minutes * 60)]),
);
const USUAL_MINUTES = "15";
const PLACES_SHOWN = 10;

const read = (params) => ({
  mode: oneOf(params.get("mode"), Object.keys(STREET_MODES)),
  minutes: oneOf(params.get("minutes"), [USUAL_MINUTES, ...Object.keys(MINUTES)]),
  find: params.get("find")?.trim(),
});
const about = (place, params = new URLSearchParams()) => href("reach", { at: writePlace(place), ...read(params) });

export const reach = {
  label: "Reach",
  icon: "radar",
  tool: "compute_reachable_area",
  about,
  taking: (place, params) => !params.get("at") && about(place, params),

  form(params, page) {
    const { mode, minutes, find } = read(params);
    const ask = () => go(about(field.place, new FormData(made)));
    const field = placeField({ id: "query", label: "From", place: readPlace(params.get("at")), onPick: ask }, page);
    const sought = {
      id: "find",
      name: "find",
      value: find,
      placeholder: "What to find (optional)",
      "aria-label": "What to find there",
    };
    const made = form(
      { "aria-label": "Reachable area" },
      ask,
      segmented("mode", "How to travel", STREET_MODES, mode),
      element(".row", {}, field.element, select("minutes", "Travel time", MINUTES, minutes)),
      element(".row", {}, element("input", { ...sought, oninput: page.withdrawAnswer }), submitButton("Show the area")),
    );
    return made;
  },

  async answer(params, page, inquiry) {
    const [place, { mode, minutes, find }] = [readPlace(params.get("at")), read(params)];
    if (!place.name)
      return { content: quiet("See how far you can get in a given time. Type a place, or click the map.") };
    if (!place.id) return choosePlace(place.name, page.map.centre, inquiry, (one) => about(one, params));
    const request = { origin: locationOf(place), minutes: Number(minutes), travelMode: MODES[mode].travelMode };
    const result = await inquiry.callTool("compute_reachable_area", {
      ...request,
      ...(find && { textQuery: find, pageSize: PLACES_SHOWN }),
    });
    const [answer, drawing] = [result.structuredContent, drawingOf(result)];
    const places = await listed(answer, drawing, inquiry.lookUp);
    const title = areaTitle(minutes, place);
    const list = placeList(places, { ...page.cardHandlers, selectedId: params.get("place") });
    const content = [areaSummary(answer.area, title, drawing), notices(answer), list, credit(answer.attribution)];
    return { title, content, drawing, places };
  },
};
