// The API key. It lasts as long as the tab, and never goes into the address.

import { part } from "../dom.js";

const ITEM = "thataway-key";
const SENDABLE = /^[ -~]*$/;

let asking = null;

export function storedKey() {
  const key = sessionStorage.getItem(ITEM) ?? "";
  return SENDABLE.test(key) ? key : "";
}

/** Prompts until `faultOf(key)` finds nothing wrong with one. */
export const askForKey = (faultOf) => (asking ??= prompt(faultOf).finally(() => (asking = null)));

function prompt(faultOf) {
  const [dialog, input, message] = ["key", "key-text", "key-fault"].map(part);
  message.textContent = storedKey() && "The server no longer takes the key that you gave.";
  dialog.onclose = () => dialog.showModal(); // Nothing works without a key.
  dialog.showModal();
  return new Promise((resolve) => {
    input.form.onsubmit = async (event) => {
      event.preventDefault();
      const key = input.value.trim();
      const fault = SENDABLE.test(key)
        ? await faultOf(key).catch((error) => error.message)
        : "That has characters that no key has, such as curly quotes. Paste the key alone.";
      message.textContent = fault ?? "";
      input.ariaInvalid = Boolean(fault);
      if (fault) return input.select();
      sessionStorage.setItem(ITEM, key);
      dialog.onclose = null;
      dialog.close();
      input.value = "";
      resolve();
    };
  });
}
