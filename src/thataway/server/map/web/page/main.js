// The page at /: starts the map, and ties the address, the clicks and the server's coverage to the screen.

import { element, part } from "../dom.js";
import { cornersOf } from "../map/geometry.js";
import { MapView } from "../map/view.js";
import { failure } from "./failure.js";
import { Screen } from "./screen.js";
import { Refusal, lookUp } from "./server.js";
import { listenToHandle } from "./sheet.js";
import { amended, current, go, note, watch, writePosition } from "./state.js";
import { regionAt } from "./views/coverage.js";
import { searchFor } from "./views/search.js";

const COVERAGE_POLL_MS = 2500;

const darkMode = matchMedia("(prefers-color-scheme: dark)");
const preferredTheme = () => (darkMode.matches ? "dark" : "light");

async function start() {
  document.documentElement.dataset.theme = preferredTheme(); // The key's prompt and failures come before the map.
  const setup = await lookUp("setup");
  const coverage = await lookUp("coverage");
  const map = openMap(setup.styles, coverage.regions);
  const screen = new Screen(setup, map, coverage);
  listenToMap(map, screen);
  listenToKeys(screen);
  listenToHandle();
  watch((change) => screen.render(change));
  showBuilds(coverage);
  screen.render({});
  followCoverage(screen);
}

function openMap(styles, [newest]) {
  let map;
  try {
    map = new MapView("map", styles, lookUp);
  } catch {
    throw new Refusal("This browser cannot draw the map. Turn on WebGL, or try another browser.");
  }
  if (newest) map.fit(cornersOf(newest));
  darkMode.onchange = () => map.setTheme(preferredTheme());
  darkMode.onchange();
  return map;
}

function listenToMap(map, screen) {
  map.onMoved = () => {
    note({ map: map.camera });
    part("search-here").hidden = !(current().params.has("near") && part("query").value === current().params.get("q"));
  };
  map.onClick = async (position, siteId) => {
    const id = siteId ?? writePosition(position);
    const taking = (name) => screen.view.taking?.({ id, name }, current().params);
    if (!taking(id)) return go(amended({ place: id, name: null, map: map.camera }));
    const [card] = await lookUp("cards", { places: id }).catch(() => []);
    const address = taking(card?.name ?? id);
    if (address) go(address);
  };
  part("search-here").onclick = () => searchFor(current().params.get("q"), screen);
}

function listenToKeys(screen) {
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented && current().params.has("place")) {
      go(amended({ place: null, name: null, map: screen.map.camera }));
    } else if (event.key === "Enter" && event.target.matches("canvas")) {
      const { latitude: lat, longitude: lng } = screen.map.centre;
      screen.map.onClick({ lat, lng });
    }
  });
}

function showBuilds({ builds }) {
  const underWay = builds.filter((build) => !build.failure);
  part("builds").replaceChildren(...underWay.map(({ name, stage }) => element("p", {}, `${name}: ${stage}`)));
}

/** Regions come and go while the page is open. */
async function followCoverage(screen) {
  const editions = ({ regions }) => regions.map(({ name, edition }) => `${name}/${edition}`).join();
  const substance = (coverage) => JSON.stringify({ ...coverage, now: null });
  for (let wasLost = false; ;) {
    await new Promise((resume) => setTimeout(resume, COVERAGE_POLL_MS));
    if (document.hidden) continue;
    const [before, latest] = [screen.coverage, await lookUp("coverage").catch(() => null)];
    if (latest) {
      screen.coverage = latest;
      showBuilds(latest);
      const areOtherRegions = editions(latest) !== editions(before);
      if (areOtherRegions || wasLost) screen.map.reloadBase();
      if (areOtherRegions) leaveRemovedRegion(screen.map, before, latest);
      const isOutdated = screen.view.followsCoverage ? substance(latest) !== substance(before) : screen.isOutdated;
      if (areOtherRegions || isOutdated) screen.render({ afresh: true, quietly: true });
    }
    wasLost = !latest;
  }
}

function leaveRemovedRegion(map, before, latest) {
  if (!latest.regions.length || !regionAt(map.centre, before.regions) || regionAt(map.centre, latest.regions)) return;
  map.fit(cornersOf(latest.regions[0]));
  note({ map: map.camera });
}

start().catch((error) => {
  part("answer").replaceChildren(failure(error));
  part("again").onclick = () => location.reload();
});
