// The next departures at a place.

import { notices, placeHeading, quiet } from "../../answers/common.js";
import { departureBoard } from "../../answers/departures.js";
import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { drawingOf } from "../../map/geometry.js";
import { choosePlace, withOwnName } from "../choosing.js";
import { form, submitButton } from "../controls.js";
import { placeField } from "../field.js";
import { go, href, locationOf, readPlace, writePlace } from "../state.js";

const DEPARTURES_SHOWN = 20;

const about = (place, line) => href("departures", { at: writePlace(place), line: line?.trim() });

export const departures = {
  label: "Departures",
  icon: "clock",
  tool: "next_departures",
  about,
  refreshesAfterMs: 30_000,
  taking: (place, params) => !params.get("at") && about(place),

  form(params, page) {
    const ask = () => go(about(field.place, line.value));
    const place = readPlace(params.get("at"));
    const field = placeField({ id: "query", label: "Stop or place", place, onPick: ask }, page);
    const attributes = { id: "line", value: params.get("line"), placeholder: "Line", "aria-label": "Only this line" };
    const line = element("input.short", { ...attributes, maxlength: 20, oninput: page.withdrawAnswer });
    const row = element(".row", {}, field.element, line, submitButton("Show departures"));
    return form({ "aria-label": "Departures" }, ask, row);
  },

  async answer(params, page, inquiry) {
    const [place, line] = [readPlace(params.get("at")), params.get("line")];
    if (!place.name) return { content: quiet("See what leaves next. Type a stop or a place, or click the map.") };
    if (!place.id)
      return choosePlace(place.name, page.map.centre, inquiry, (one) => about(one, line), { stopWillDo: true });
    const request = { location: locationOf(place), maxResults: DEPARTURES_SHOWN, ...(line && { line }) };
    const result = await inquiry.callTool("next_departures", request);
    const [answer, sent] = [result.structuredContent, drawingOf(result)];
    const pin = withOwnName(sent.pins[0], place);
    return {
      title: `Departures at ${pin.name}`,
      status: counted(answer.departures?.length ?? 0, "departure"),
      content: [placeHeading(pin), notices(answer), departureBoard(answer, sent, page.map)],
      drawing: { ...sent, pins: [pin] },
    };
  },
};
