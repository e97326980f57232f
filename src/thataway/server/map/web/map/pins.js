// The pins on the map. At most one is selected, and only that one shows its name.

import { button, element, icon } from "../dom.js";
import { pointOf } from "./geometry.js";

export const toneOf = (pin) => (/^[A-Z]/.test(pin.mark) ? "stop" : "place");

export class Pins {
  #map;
  #markers = [];

  constructor(map) {
    this.#map = map;
  }

  /** A pin with `onDrop(point)` can be dragged. */
  show(pins, selectedId, onSelect) {
    for (const marker of this.#markers) marker.remove();
    const selected = pins.findLast((pin) => pin.id === selectedId);
    this.#markers = pins.map((pin, rank) => {
      const attributes = {
        id: `pin-${rank}`,
        title: pin.name,
        "data-place": pin.id,
        "aria-label": `${pin.mark} ${pin.name}`.trim(),
        "aria-pressed": pin === selected,
      };
      const name = pin === selected && element("span.popup", {}, pin.name);
      const face = button(`.pin.${toneOf(pin)}`, attributes, pin.mark || icon("map-pin"), " ", name);
      face.style.setProperty("--layer", pins.length - rank);
      face.onclick = (event) => {
        event.stopPropagation();
        onSelect(pin);
      };
      const marker = new maplibregl.Marker({ element: face, draggable: Boolean(pin.onDrop) });
      marker.on("dragend", () => pin.onDrop(marker.getLngLat()));
      return marker.setLngLat(pointOf(pin)).addTo(this.#map);
    });
  }
}

/** Pointing at anything that stands for a place lights up everything else that does. */
export function lightUpPlaces() {
  const light = ({ target }) => {
    const id = target.closest?.("[data-place]")?.dataset.place;
    for (const one of document.querySelectorAll("[data-place]")) one.classList.toggle("lit", one.dataset.place === id);
  };
  for (const type of ["pointerover", "focusin"]) document.addEventListener(type, light);
}
