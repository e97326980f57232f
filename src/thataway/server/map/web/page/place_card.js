// The page's additions to a place's card: where to go from it, and a heading for one that no list holds.

import { cardBody, kindOf, openState } from "../answers/card.js";
import { quiet } from "../answers/common.js";
import { element, icon, iconButton } from "../dom.js";
import { current } from "./state.js";
import { directionsFrom, directionsTo, directionsVia } from "./views/directions.js";
import { VIEWS } from "./views/index.js";

export function cardActions(card, page) {
  const link = (selector, href, name, text) => href && element(`a.button.small${selector}`, { href }, icon(name), text);
  const isPlanning = current().view === "directions";
  const routes = page.offers(VIEWS.directions.tool) && [
    link(".primary", directionsVia(card), "plus", "Add as a stop"),
    link(isPlanning ? "" : ".primary", directionsTo(card), "route", isPlanning ? "To here" : "Directions"),
    link("", directionsFrom(card), "signpost", "From here"),
  ];
  const others = [VIEWS.weather, VIEWS.departures, VIEWS.reach].filter((view) => page.offers(view.tool));
  return [routes, others.map((view) => link("", view.about(card), view.icon, view.label))];
}

export function loneCard(card, { onSelect, actionsFor }) {
  const close = iconButton("x", "Close", { id: "close-card", onclick: () => onSelect(null) });
  const heading = element(
    "header",
    {},
    element("h2", {}, card.name),
    quiet(kindOf(card)),
    card.hours && openState(card.hours),
  );
  return element(
    "article.lone.selected",
    { "data-place": card.id },
    element(".title", {}, heading, close),
    cardBody(card, actionsFor(card)),
  );
}
