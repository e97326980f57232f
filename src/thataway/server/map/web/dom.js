// Makes elements. Children that are strings become text, so nothing from a user or from map data is read as markup.

import { ICONS } from "./vendor/lucide.js";

/** `element("a.button", { href, onclick }, "Go")`. Attributes and children that are false or nullish are left out. */
export function element(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag || "div"), classes, attributes, children);
}

export function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

/** Nested lists of children as one, without the absent ones. */
export const present = (...children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(made, classes, attributes, children) {
  made.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") made[name] = value;
    else if (name.startsWith("aria-") ? value != null : value != null && value !== false)
      made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

export function icon(name, attributes) {
  const shapes = ICONS[name].map(([tag, own]) => svg(tag, own));
  return svg(`svg.icon.icon-${name}`, { viewBox: "0 0 24 24", "aria-hidden": true, ...attributes }, shapes);
}

export const button = (selector, attributes, ...children) =>
  element(`button${selector}`, { type: "button", ...attributes }, children);

export const iconButton = (name, label, attributes) =>
  button(".bare", { "aria-label": label, title: label, ...attributes }, icon(name));

/** A link to another site. An address of any other kind, as map data may hold, stays text. */
export const outsideLink = (url, ...children) =>
  /^https?:\/\//i.test(url) ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, children) : children;

/** Text for screen readers alone. */
export const spoken = (...children) => element("span.spoken", {}, children);

export const part = (id) => document.getElementById(id);

/** Runs a change that replaces elements. What was unfolded stays so, and the focus goes to its element's successor. */
export function keepingPlace(change) {
  const summaries = (selector) => [...document.querySelectorAll(`${selector} > summary`)];
  const [focused, unfolded] = [document.activeElement, summaries("details[open]").map((one) => one.textContent)];
  change();
  for (const one of summaries("details")) one.parentElement.open ||= unfolded.includes(one.textContent);
  if (!focused.isConnected) (part(focused.id) ?? part("answer")).focus({ preventScroll: true });
}
