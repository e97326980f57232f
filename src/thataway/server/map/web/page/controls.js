// The controls that several views have.

import { button, element, icon, spoken } from "../dom.js";

export const MODES = {
  drive: { icon: "car", label: "Drive", travelMode: "DRIVE" },
  transit: { icon: "bus", label: "Transit", travelMode: "TRANSIT" },
  walk: { icon: "footprints", label: "Walk", travelMode: "WALK" },
  cycle: { icon: "person-cycling", label: "Cycle", travelMode: "BICYCLE" },
};

/** The value, if it is one of the choices, and else the first of them. Addresses get edited by hand. */
export const oneOf = (value, choices) => (choices.includes(value) ? value : choices[0]);

/** Calls `ask(values)` when it is sent, and when anything but a text field changes. */
export function form(attributes, ask, ...children) {
  const send = () => ask(new FormData(made));
  const onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  const onchange = ({ target }) => target.matches("select, [type=radio], [type=checkbox]") && send();
  const made = element("form", { ...attributes, onsubmit, onchange }, children);
  return made;
}

export const submitButton = (label, id = "send") =>
  element("button.primary.square", { id, "aria-label": label, title: label }, icon("search"));

/** `choices` maps each value to its { label } and perhaps its icon. */
export function segmented(name, legend, choices, chosen) {
  const radios = Object.entries(choices).map(([value, choice]) =>
    element(
      "label",
      { title: choice.label },
      element("input", { type: "radio", id: `${name}-${value}`, name, value, checked: value === chosen }),
      choice.icon && icon(choice.icon),
      element("span", {}, choice.label),
    ),
  );
  return element(".segmented", { role: "radiogroup", "aria-label": legend }, radios);
}

export function select(name, label, choices, chosen) {
  const options = Object.entries(choices).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  return element("select", { id: name, name, "aria-label": label }, options);
}

/** `choices` maps each text to its icon. */
export function chips(choices, onPick) {
  const chip = ([text, name]) =>
    button(".small", { id: `chip-${name}`, onclick: () => onPick(text) }, icon(name), text);
  return element(".chips", {}, Object.entries(choices).map(chip));
}

/** `shown` stands in for a text that is not to be read over a shoulder. */
export function copyable(text, subject, shown = text) {
  const block = element("pre", { tabindex: 0 }, shown);
  const label = element("span", { "aria-live": "polite" }, "Copy");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      label.textContent = "Copied";
    } catch {
      // A page served without HTTPS has no clipboard.
      block.textContent = text;
      getSelection().selectAllChildren(block);
      label.textContent = "Selected: copy it now";
    }
  };
  return element(
    ".copyable",
    {},
    block,
    button(".small", { onclick: copy }, icon("copy"), label, spoken(` ${subject}`)),
  );
}
