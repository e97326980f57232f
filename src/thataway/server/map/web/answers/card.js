// What is recorded about one place.

import { element, icon, outsideLink, spoken } from "../dom.js";
import { capitalised, dotted, weekday } from "../format.js";
import { quiet } from "./common.js";

const FACT_ICONS = { phone: "phone", website: "globe", email: "mail", menu: "utensils", wikipedia: "book-open" };
const SCHEMES = { phone: "tel:", email: "mailto:" };
const STATES = { open: ["good", "Open"], closed: ["bad", "Closed"], unknown: ["quiet", "May be open or closed"] };

export function openState(hours) {
  const [tone, text] = STATES[hours.state];
  return element("span", {}, element(`strong.${tone}`, {}, text), hours.next && ` · ${hours.next}`);
}

export const kindOf = (card) =>
  dotted(card.category, card.cuisines.filter((one) => !card.category.includes(one)).join(", "));

/** `actions` are buttons or links to show first. */
export function cardBody(card, actions) {
  const position = `${card.latitude.toFixed(5)}, ${card.longitude.toFixed(5)}`;
  const facts = [
    row("map-pin", "Address", card.address || position),
    card.hours
      ? row("clock", "Hours", week(card.hours))
      : isSite(card) && row("clock", "Hours", quiet("Hours not recorded")),
    card.facts.map((fact) => row(FACT_ICONS[fact.fact] ?? "info", FACT_ICONS[fact.fact] && fact.label, factText(fact))),
  ];
  const facilities = card.facilities.map(({ label, has }) =>
    element(`li.${has ? "has" : "lacks"}`, {}, icon(has ? "check" : "x"), label, spoken(has ? ": yes" : ": no")),
  );
  return element(
    ".card",
    {},
    actions && element(".actions", {}, actions),
    element("ul.facts", {}, facts),
    facilities.length > 0 && element("ul.facilities", { "aria-label": "Facilities" }, facilities),
    element(
      "p.credit",
      {},
      `${position} · `,
      outsideLink(card.source.url, card.source.name),
      " · ",
      outsideLink(card.googleUrl, "Google Maps"),
    ),
  );
}

const isSite = (card) => card.kind === "point_of_interest";
const row = (name, label, ...content) =>
  element("li", {}, icon(name), element("", {}, label && spoken(`${label}: `), content));

function factText({ fact, label, text, isLink }) {
  if (isLink) return outsideLink(text, fact === "website" ? text.split(/[/?#]/)[2].replace(/^www\./, "") : label);
  if (!SCHEMES[fact]) return `${label}: ${text}`;
  const link = (one) =>
    element(
      "a",
      { href: SCHEMES[fact] + encodeURIComponent(one.replaceAll(" ", "")).replace(/%2B|%40/g, decodeURIComponent) },
      one,
    );
  return text.split(", ").map((one, index) => [index > 0 && ", ", link(one)]);
}

function week(hours) {
  if (!hours.days.length) return `Recorded as: ${hours.notation}`;
  const rows = hours.days.map(({ day, text }) =>
    element("tr", {}, element("th", { scope: "row" }, weekday(day)), element("td", {}, text)),
  );
  return element(
    "details",
    {},
    element("summary", {}, `Today: ${capitalised(hours.days[0].text)}`),
    element("table.week", {}, rows),
  );
}
