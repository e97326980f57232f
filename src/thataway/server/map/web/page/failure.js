// A failure, in a person's words.

import { prose } from "../answers/common.js";
import { button, element, icon } from "../dom.js";
import { Refusal } from "./server.js";
import { amended, go } from "./state.js";

/** Gives [result] or [null, error]. */
export async function attempt(work) {
  try {
    return [await work()];
  } catch (error) {
    return [null, error];
  }
}

export function failure(error) {
  const isForeseen = error instanceof Refusal;
  if (!isForeseen) reportError(error);
  const text = isForeseen ? error.message : "The page could not show this answer. Reloading it may help.";
  const again = button(
    ".small",
    { id: "again", onclick: () => go(amended({ map: null }), { replace: true, afresh: true }) },
    "Try again",
  );
  return element(
    ".failure",
    { role: "alert" },
    icon("circle-exclamation-point"),
    element("", {}, element("p", {}, prose(text)), again),
  );
}
