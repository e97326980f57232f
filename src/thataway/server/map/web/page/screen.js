// Shows what the address says: the tab, the form, the answer, and the map.

import { quiet } from "../answers/common.js";
import { element, icon, keepingPlace, part, present } from "../dom.js";
import { NO_DRAWING, cornersOf, pointsOf } from "../map/geometry.js";
import { withOwnName } from "./choosing.js";
import { copyable } from "./controls.js";
import { attempt, failure } from "./failure.js";
import { cardActions, loneCard } from "./place_card.js";
import { Inquiry } from "./server.js";
import { resizeSheet } from "./sheet.js";
import { amended, current, go, href, note, question } from "./state.js";
import { VIEWS } from "./views/index.js";

const json = (value) => JSON.stringify(value, null, 2);

/** The views know it as `page`. */
export class Screen {
  /** The question that is answered on the screen; null while its form is being edited. */
  #question = null;
  #inquiry;
  #renders = 0;
  #selectedId;
  #hasDrawing = false;

  /** `coverage` is the server's latest word on what it covers. */
  constructor(setup, map, coverage) {
    Object.assign(this, { setup, map, coverage });
  }

  offers = (tool) => !tool || this.setup.tools.includes(tool);

  get #views() {
    return Object.entries(VIEWS).filter(([, view]) => this.offers(view.tool));
  }

  get view() {
    return (this.#views.find(([name]) => name === current().view) ?? this.#views[0])[1];
  }

  get isOutdated() {
    return Date.now() - this.#inquiry.began > this.view.refreshesAfterMs;
  }

  /** Picking from a list moves the map to the place, and closing the card moves it back to the whole answer. */
  cardHandlers = {
    onSelect: (pin) => go(amended({ place: pin?.id, name: null, map: !pin && !this.#hasDrawing && this.map.camera })),
    actionsFor: (card) => cardActions(card, this),
  };

  /** With `afresh`, the server is asked again. With `quietly`, the form and the map stay as they are. */
  async render({ afresh, quietly }) {
    if (quietly && (this.#question === null || part("answer").ariaBusy === "true")) return;
    const [{ params }, view] = [current(), this.view];
    if (afresh || this.#question !== question()) {
      if (!quietly) this.#showQuestion(view, params);
      [this.#question, this.#inquiry] = [question(), new Inquiry()];
    }
    const [render, inquiry, id] = [++this.#renders, this.#inquiry, params.get("place")];
    part("answer").ariaBusy = true;
    const [answer, error] = await attempt(() => view.answer(params, this, inquiry));
    const isListed = answer?.places?.entries.some(({ pin }) => pin.id === id);
    const [card, cardError] = id && !isListed ? await attempt(() => namedCard(id, params.get("name"), inquiry)) : [];
    // The address changes a moment before its event comes.
    if (render !== this.#renders || this.#question !== question()) return;
    if (answer?.redirect) return go(answer.redirect, { replace: true, afresh: true });
    const content = [
      card && loneCard(card, this.cardHandlers),
      cardError && failure(cardError),
      error && failure(error),
    ];
    const hadDrawing = this.#hasDrawing;
    const selected = this.#showAnswer({ ...answer, content: [content, answer?.content] }, card, params);
    const points = selected ? cornersOf(selected) : (answer?.focus ?? pointsOf(answer?.drawing ?? NO_DRAWING));
    // A question that failed may be answered later, when its region has been added.
    if (!quietly || (this.#hasDrawing && !hadDrawing)) this.#moveMap(points, Boolean(error));
  }

  /** For a form that has been edited, whose answer is therefore another question's. */
  withdrawAnswer = () => this.#clearAnswer(quiet("Press Enter to ask."));

  fail = (error) => this.#clearAnswer(failure(error));

  #clearAnswer(message) {
    this.#renders++;
    this.#question = this.#selectedId = null;
    part("answer").replaceChildren(message);
    part("answer").ariaBusy = false;
    part("search-here").hidden = true;
    this.map.show(NO_DRAWING);
  }

  #showQuestion(view, params) {
    resizeSheet("half");
    keepingPlace(() => {
      part("question").replaceChildren(...present(view.form?.(params, this)));
      this.#clearAnswer(element("p.working", {}, "Working…"));
      this.#showTabs();
    });
  }

  /** While there is one place in hand, each tab asks about it. */
  #showTabs(place) {
    const tabs = this.#views.map(([name, view]) => {
      const isShown = view === this.view;
      const address = (!isShown && place && view.about?.(place)) || href(name);
      const attributes = { id: `tab-${name}`, href: address, "aria-current": isShown ? "page" : null };
      return element("a", attributes, icon(view.icon), view.label);
    });
    document.querySelector("nav").replaceChildren(...tabs);
  }

  /** Gives the selected pin, if any. */
  #showAnswer({ content, drawing = NO_DRAWING, title, status = title, onSelect, onLine, ...answer }, card, params) {
    const selectedId = card?.id ?? answer.selectedId ?? params.get("place");
    const isPinned = !card || drawing.pins.some((pin) => pin.id === card.id);
    const pins = isPinned ? drawing.pins : [...drawing.pins, { ...card, mark: "" }];
    const selected = pins.find((pin) => pin.id === selectedId);
    const onPin = onSelect ?? ((pin) => go(amended({ place: pin.id, map: this.map.camera })));
    keepingPlace(() => {
      part("answer").replaceChildren(...present(content, toolCalls(this.#inquiry.calls)));
      this.map.show({ ...drawing, pins }, selectedId, onPin);
      this.#showTabs(selected ?? (pins.length === 1 && !onSelect && pins[0]));
    });
    part("answer").ariaBusy = false;
    if (selected && selectedId !== this.#selectedId && document.body.dataset.sheet === "small") resizeSheet("half");
    if (selectedId !== this.#selectedId)
      part("answer").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
    [this.#selectedId, this.#hasDrawing] = [selectedId, pointsOf(drawing).length > 0];
    this.map.onLine = onLine;
    document.title = `${selected?.name ?? title ?? this.view.label} – Thataway`;
    const news = (params.has("place") ? selected?.name : status) ?? "";
    if (news !== part("status").textContent) part("status").textContent = news;
    return selected;
  }

  #moveMap(points, hasFailed) {
    if (this.map.moveTo(current().params.get("map") ?? "")) return;
    if (points.length) this.map.fit(points);
    else if (!hasFailed) note({ map: this.map.camera });
  }
}

async function namedCard(id, name, inquiry) {
  const card = await inquiry.card(id);
  return name ? withOwnName(card, { name }) : card;
}

function toolCalls(calls) {
  const blocks = calls.map(({ call, answer }) => [
    copyable(json(call), "the tool call"),
    element("pre", { tabindex: 0 }, json(answer)),
  ]);
  return calls.length > 0 && element("details.calls", {}, element("summary", {}, "What an agent sees"), blocks);
}
