// Settles which place a typed name means. Where that is in doubt, the person picks.

import { notices } from "../answers/common.js";
import { listed, placeList } from "../answers/places.js";
import { element } from "../dom.js";
import { drawingOf } from "../map/geometry.js";
import { Refusal } from "./server.js";
import { go, writePosition } from "./state.js";

const CANDIDATES = 8;
const AROUND_DEGREES = 0.1;

export const isLink = (text) => /^https?:\/\//i.test(text);
export const isCalled = (place, name) => place?.name.localeCompare(name, undefined, { sensitivity: "base" }) === 0;

/** The tools call a bare position by its coordinates, and the address has a better name for it. */
export const withOwnName = (pin, { name }) => (pin.kind === "position" ? { ...pin, name } : pin);

/**
 * A view's answer: the candidates, or a redirect if there is no doubt. `addressWith(place)` is where each leads.
 * The search warns of a name that only a stop has; with `stopWillDo` that is no doubt.
 */
export async function choosePlace(name, near, inquiry, addressWith, { stopWillDo } = {}) {
  const sure = isLink(name) ? await linkedPlace(name, inquiry) : await surePlace(name, near, inquiry);
  if (sure) return { redirect: addressWith(sure) };
  const request = { textQuery: name, locationBias: { circle: { center: near } }, pageSize: CANDIDATES };
  const result = await inquiry.callTool("search_places", request);
  const [answer, drawing] = [result.structuredContent, drawingOf(result)];
  if (!answer.places) throw new Refusal(`“${name}” was not found. ${answer.notices?.join(" ") ?? ""}`);
  const isUndoubted = !answer.notices || (stopWillDo && isCalled(drawing.pins[0], name));
  if (answer.places.length === 1 && isUndoubted) return { redirect: addressWith(drawing.pins[0]) };
  const title = answer.places.length > 1 ? `Which “${name}” do you mean?` : `Is this the “${name}” that you mean?`;
  const onSelect = (pin) => go(addressWith(pin));
  const list = placeList(await listed(answer, drawing, inquiry.lookUp), { onSelect, isChoice: true });
  return { title, content: [element("h2", {}, title), notices(answer), list], drawing, onSelect };
}

/** The place of a Google Maps link. */
export async function linkedPlace(url, inquiry) {
  const result = await inquiry.callTool("resolve_maps_urls", { urls: [url], includeDetails: true });
  const { entities, failedRequests, notices: doubts } = result.structuredContent;
  const [{ name, location }] = entities;
  if (!location) throw new Refusal(failedRequests?.[0].message ?? doubts?.join(" "));
  const position = writePosition({ lat: location.latitude, lng: location.longitude });
  // A link that gives only a name may mean another place, so the name is asked about as if it had been typed.
  return doubts && name && !isLink(name) ? { name, id: "" } : { name: name ?? position, id: position };
}

async function surePlace(text, { latitude, longitude }, inquiry) {
  const corner = (sign) => ({
    latitude: Math.max(-90, Math.min(90, latitude + sign * AROUND_DEGREES)),
    longitude: Math.max(-180, Math.min(180, longitude + sign * AROUND_DEGREES)),
  });
  const locationBias = { viewport: { low: corner(-1), high: corner(1) } };
  const request = { queries: [{ text }], locationBias, includeDetails: true };
  // Whatever fails here, the search explains better.
  const result = await inquiry.callTool("resolve_names", request).catch(() => null);
  const { results: [{ confidence, entity }] = [{}], notices: doubts } = result?.structuredContent ?? {};
  return confidence === "HIGH" && !doubts ? { name: entity.name ?? text, id: entity.place.split("/")[1] } : null;
}
