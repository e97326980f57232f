// A field for a place, which suggests places while one types.

import { element, icon } from "../dom.js";
import { dotted } from "../format.js";
import { Refusal, lookUp } from "./server.js";
import { writePosition } from "./state.js";

const PAUSE_MS = 120;
const LONGEST_TEXT = 500;
const POSITION_TIMEOUT_MS = 15_000;
const KIND_ICONS = { street: "signpost", town: "building", district: "building", state: "globe", country: "globe" };
const MY_POSITION = { name: "My position" };

/**
 * `place` is { name, id }. The result has the `element`, and the present `place`, which loses its ID when edited.
 * `onPick()` is called once a suggestion has been taken. `page` gives the map, and shows failures.
 */
export function placeField({ id, label, place, onPick, placeholder = label }, page) {
  let [options, active, timer] = [[], -1, null];
  const list = element("ul.suggestions", {
    id: `${id}-list`,
    role: "listbox",
    "aria-label": "Suggestions",
    hidden: true,
  });
  const input = element("input", {
    id,
    value: place.name,
    placeholder,
    maxlength: LONGEST_TEXT,
    autocomplete: "off",
    spellcheck: "false",
    enterkeyhint: "search",
    role: "combobox",
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": false,
  });
  const field = { element: element(".field", {}, input, list), place };

  function offer(places) {
    clearTimeout(timer);
    [options, timer] = [places, null];
    const { left, bottom, width } = input.getBoundingClientRect();
    // It is fixed to the window, since the form may scroll and would cut it off.
    for (const [name, px] of Object.entries({ left, top: bottom, width }))
      list.style.setProperty(`--${name}`, `${px}px`);
    list.replaceChildren(...places.map((one, at) => option(one, `${id}-option-${at}`, () => pick(one))));
    list.hidden = !places.length;
    input.ariaExpanded = !list.hidden;
    activate(-1);
  }

  function activate(at) {
    active = at;
    for (const [index, item] of [...list.children].entries()) item.ariaSelected = index === at;
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function suggest() {
    const text = input.value.trim();
    if (!text) return offer([MY_POSITION]);
    clearTimeout(timer);
    activate(-1);
    const mine = (timer = setTimeout(async () => {
      // Without suggestions the field still works.
      const places = await lookUp("suggestions", { text, ...page.map.centre }).catch(() => []);
      if (timer === mine) offer(places);
    }, PAUSE_MS));
  }

  async function pick(chosen) {
    offer([]);
    try {
      field.place = { name: chosen.name, id: chosen.id ?? (await myPosition()) };
    } catch (error) {
      return page.fail(error);
    }
    input.value = chosen.name;
    onPick();
  }

  input.oninput = () => {
    field.place = { name: input.value, id: "" };
    page.withdrawAnswer();
    suggest();
  };
  input.onclick = () => input.value || suggest();
  input.onblur = () => offer([]);
  list.onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && list.hidden) suggest();
    else if (step) activate((Math.max(active, step < 0 ? 0 : -1) + step + options.length) % options.length);
    else if (event.key === "Enter" && active >= 0) pick(options[active]);
    else if (event.key === "Escape" && !list.hidden) offer([]);
    else return void (event.key === "Enter" && offer([]));
    event.preventDefault();
  };
  return field;
}

const option = (place, id, onclick) =>
  element(
    "li",
    { id, role: "option", onclick },
    icon(place.id ? (KIND_ICONS[place.kind] ?? "map-pin") : "locate-fixed"),
    element(
      "span.lines",
      {},
      element("strong", {}, place.name),
      element("span.quiet", {}, dotted(place.category, place.address)),
    ),
  );

function myPosition() {
  return new Promise((resolve, reject) => {
    const found = ({ coords }) => resolve(writePosition({ lat: coords.latitude, lng: coords.longitude }));
    const failed = ({ code, PERMISSION_DENIED }) => {
      const cause = !isSecureContext
        ? "Browsers tell your position only to pages on HTTPS or on this machine."
        : code === PERMISSION_DENIED
          ? "Your browser does not let this page know your position."
          : "Your browser could not find your position.";
      reject(new Refusal(`${cause} Type a place, or click the map.`));
    };
    navigator.geolocation.getCurrentPosition(found, failed, { timeout: POSITION_TIMEOUT_MS });
  });
}
