// On a phone, the answer and the map share the height. The bar between them is tapped or swiped to change their shares.

import { part } from "../dom.js";

/** From the smallest answer to the largest. */
const SIZES = ["small", "half", "large"];
const NEXT = {
  half: ["large", "Enlarge the answer"],
  large: ["small", "Enlarge the map"],
  small: ["half", "Show the form and the answer"],
};
const SWIPE_PX = 20;

export function resizeSheet(size) {
  document.body.dataset.sheet = size;
  part("handle").ariaLabel = NEXT[size][1];
}

export function listenToHandle() {
  const [handle, size] = [part("handle"), () => document.body.dataset.sheet];
  let [startY, wasSwiped] = [0, false];
  handle.onpointerdown = ({ clientY, pointerId }) => {
    [startY, wasSwiped] = [clientY, false];
    handle.setPointerCapture(pointerId);
  };
  handle.onpointerup = ({ clientY }) => {
    wasSwiped = Math.abs(startY - clientY) > SWIPE_PX;
    if (wasSwiped) resizeSheet(SIZES[SIZES.indexOf(size()) + Math.sign(startY - clientY)] ?? size());
  };
  handle.onclick = ({ detail }) => (detail && wasSwiped) || resizeSheet(NEXT[size()][0]);
}
