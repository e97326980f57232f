// Search: places by name, address or kind.

import { notices, quiet } from "../../answers/common.js";
import { listed, placeList } from "../../answers/places.js";
import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { drawingOf } from "../../map/geometry.js";
import { isLink, linkedPlace } from "../choosing.js";
import { chips, form, submitButton } from "../controls.js";
import { exportButtons } from "../exports.js";
import { placeField } from "../field.js";
import { go, href, readPosition, writePlace } from "../state.js";

const PLACES_SHOWN = 10;
const KINDS = {
  Restaurants: "utensils",
  Cafes: "coffee",
  Supermarkets: "shopping-cart",
  Pharmacies: "pill",
  Hotels: "bed",
  "Things to do": "landmark",
  Toilets: "toilet",
  Fuel: "fuel",
};

/** The centre goes into the address, so that the same link gives the same answer. */
export const searchFor = (text, { map }, values) =>
  go(href("search", { q: text, near: text && Object.values(map.centre).join(), ...values }));

export const search = {
  label: "Search",
  icon: "search",
  tool: "search_places",

  form(params, page) {
    const onPick = () => go(href("search", { name: field.place.name, place: field.place.id }));
    const place = { name: params.get("q") ?? params.get("name") ?? "" };
    const field = placeField({ id: "query", label: "Name, address or kind of place", place, onPick }, page);
    const ask = () => (field.place.id ? onPick() : searchFor(writePlace(field.place), page));
    return form({ role: "search" }, ask, element(".row", {}, field.element, submitButton("Search")));
  },

  async answer(params, page, inquiry) {
    const textQuery = params.get("q");
    if (!textQuery) return { content: !params.has("place") && welcome(page) };
    if (isLink(textQuery)) {
      const { name, id } = await linkedPlace(textQuery, inquiry);
      return { redirect: href("search", id ? { name, place: id } : { q: name }) };
    }
    const center = readPosition(params.get("near"));
    const request = { textQuery, ...(center && { locationBias: { circle: { center } } }), pageSize: PLACES_SHOWN };
    const result = await inquiry.callTool("search_places", request);
    const [answer, drawing] = [result.structuredContent, drawingOf(result)];
    const places = await listed(answer, drawing, inquiry.lookUp);
    const count = places.entries.length;
    const selectedId = params.get("place") ?? (count === 1 ? drawing.pins[0].id : null);
    return {
      title: textQuery,
      status: `${counted(count, "place")} found`,
      content: [
        !count && element("h2", {}, "Nothing was found"),
        notices(answer),
        placeList(places, { ...page.cardHandlers, selectedId }),
        count > 0 &&
          exportButtons(
            drawing,
            answer.places.map((place) => place.attribution),
          ),
      ],
      drawing,
      places,
      selectedId,
    };
  },
};

function welcome(page) {
  const { regions, fetches } = page.coverage;
  const names = regions.map((region) => region.name).join(", ");
  const covered = [
    names && `Places and routes cover: ${names}.`,
    fetches && "Other areas are fetched when you ask about them.",
  ];
  return [
    chips(KINDS, (text) => searchFor(text, page)),
    quiet(
      "Ask in your own words, such as “vegan cafes near the station, open now”, or click the map to see what is there.",
    ),
    quiet(covered.filter(Boolean).join(" "), " ", element("a", { href: href("coverage") }, "See the coverage")),
  ];
}
