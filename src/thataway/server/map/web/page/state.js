// The page's one state is the address's fragment: "#view?name=value". So every view can be reloaded, shared and gone Back to.

/** These say how an answer is looked at. All the others make up the question. */
const WAYS_OF_LOOKING = ["map", "place", "route", "day", "along"];

let onChange = () => {};

export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { view, params: new URLSearchParams(query) };
}

export function question() {
  const { view, params } = current();
  for (const name of WAYS_OF_LOOKING) params.delete(name);
  return `${view}?${params}`;
}

/** A list gives its name several times. Empty values are left out, except within a list. */
export function href(view, values = {}, params = new URLSearchParams()) {
  for (const [name, value] of Object.entries(values)) {
    params.delete(name);
    for (const one of Array.isArray(value) ? value : value ? [value] : []) params.append(name, one);
  }
  const query = String(params).replace(/%(2C|2F|3A|40)/g, decodeURIComponent);
  return `#${view}${query && "?"}${query}`;
}

/** The present address with some values changed. */
export function amended(values) {
  const { view, params } = current();
  return href(view || "search", values, params);
}

/** Going to the present address asks its question afresh. */
export function go(address, { replace = false, afresh = false } = {}) {
  const isSame = new URL(address, location).hash === location.hash;
  history[replace || isSame ? "replaceState" : "pushState"](null, "", address);
  onChange({ afresh: afresh || (isSame && !replace) });
}

/** Records what is on the screen already. */
export const note = (values) => history.replaceState(null, "", amended(values));

export function watch(listener) {
  onChange = listener;
  addEventListener("hashchange", () => listener({}));
}

// A place in the address is its name, and once it is settled also "@" and its ID or position.

const SETTLED = /^(.*)@([\w-]{26}|-?[\d.]+,-?[\d.]+)$/s;

export function readPlace(text) {
  const [, name = text ?? "", id = ""] = text?.match(SETTLED) ?? [];
  return { name, id };
}

export const writePlace = ({ name, id }) => (id ? `${name}@${id}` : name.trim());
export const writePosition = ({ lat, lng }) => `${lat.toFixed(5)},${lng.toFixed(5)}`;

export function readPosition(text) {
  const [latitude, longitude] = (text ?? "").split(",").map(parseFloat);
  return text?.includes(",") && Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : null;
}

/** As the tools take it. */
export const locationOf = ({ name, id }) =>
  readPosition(id) ? { latLng: readPosition(id) } : id ? { placeId: id } : { address: name };
