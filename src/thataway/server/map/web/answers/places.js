// A list of places, in step with their pins. The selected one opens into its card.

import { button, element } from "../dom.js";
import { capitalised, distance, dotted, seconds, timeSpan } from "../format.js";
import { cardBody, openState } from "./card.js";
import { mark, prose, quiet } from "./common.js";

const CITATION = /^\*\*.*?\*\* \[(\d+)\]/;

/** A summary's only other Markdown is backslashes before plain signs, and angle brackets round links. */
const plain = (markdown) => markdown.replace(/\\(.)|[<>]/gu, "$1");

/** The places that an answer lists, each with its pin, its card, and what the summary says of it. */
export async function listed(answer, drawing, lookUp) {
  const results = answer.results ?? answer.places ?? [];
  const pins = results.length ? drawing.pins.slice(-results.length) : [];
  const places = pins.map((pin) => pin.id).join(";");
  // The summary says enough for a list, should the cards not come.
  const cards = places ? await lookUp("cards", { places }).catch(() => []) : [];
  const paragraphs = answer.summary?.split("\n\n") ?? [];
  const entries = pins.map((pin, index) => {
    const paragraph = paragraphs.find((one) => one.match(CITATION)?.[1] === String(index)) ?? "";
    const { duration, distanceMeters } = results[index];
    return {
      pin,
      card: cards[index],
      text: capitalised(plain(paragraph.replace(CITATION, "").replace(/^ is /, "").trim())),
      travel: duration && dotted(timeSpan(seconds(duration)), distance(distanceMeters ?? 0, drawing.shortUnit)),
    };
  });
  return { entries, caveats: paragraphs.filter((one) => !CITATION.test(one)).map(plain) };
}

/** `actionsFor(card)` gives the buttons on a card. With `isChoice`, picking an entry does not open it. */
export function placeList({ entries, caveats }, { selectedId, onSelect, actionsFor, isChoice }) {
  const items = entries.map(({ pin, card, text, travel }, index) => {
    const isOpen = pin.id === selectedId;
    const heading = button(
      ".entry",
      { id: `entry-${index}`, "aria-expanded": isChoice ? null : isOpen, onclick: () => onSelect(isOpen ? null : pin) },
      mark(pin),
      element(
        "span.lines",
        {},
        element("span.title", {}, element("strong", {}, pin.name), travel && element("span.travel", {}, travel)),
        element("span.quiet", {}, prose(text)),
        card?.hours && openState(card.hours),
      ),
    );
    return element(
      `li${isOpen ? ".selected" : ""}`,
      { "data-place": pin.id },
      heading,
      isOpen && card && cardBody(card, actionsFor?.(card)),
    );
  });
  return [items.length > 0 && element("ol.places", {}, items), caveats.map((caveat) => quiet(caveat))];
}
