// The map inside a chat client, as an MCP App. It leaves errors and notices to the model, for which they are worded.

import { areaSummary, areaTitle } from "./answers/area.js";
import { credit, placeHeading, quiet } from "./answers/common.js";
import { departureBoard } from "./answers/departures.js";
import { matrixTable } from "./answers/matrix.js";
import { listed, placeList } from "./answers/places.js";
import { routeChoices, routeDetails } from "./answers/routes.js";
import { weatherAhead, weatherNow } from "./answers/weather.js";
import { button, keepingPlace, part, present } from "./dom.js";
import { dotted, shortDate } from "./format.js";
import { drawingOf, pointsOf } from "./map/geometry.js";
import { MapView } from "./map/view.js";

const app = new McpApps.App({ name: "Thataway", version: "1" });
// One finger or a plain wheel scrolls the conversation, not the map.
const map = new MapView("map", JSON.parse(part("styles").textContent), lookUp, { cooperativeGestures: true });

/** The tool's `input`, `answer` and `drawing`, what was looked up for them, and what the reader has picked. */
let state = { input: {} };

async function lookUp(name, query) {
  const { contents } = await app.readServerResource({ uri: `thataway://map/${name}?${new URLSearchParams(query)}` });
  return JSON.parse(contents[0].text);
}

function update(changes) {
  state = { ...state, ...changes };
  keepingPlace(() => {
    part("answer").replaceChildren(...present(content(state)));
    map.show(state.drawing, state.selectedId, select);
  });
  part("answer").querySelector(".selected")?.scrollIntoView({ block: "nearest", container: "nearest" });
}

const select = (pin) => update({ selectedId: pin?.id });
const choose = (chosen) => update({ drawing: { ...state.drawing, chosen } });
const weatherOf = (answer) => answer.weather ?? (answer.temperature || answer.maxTemperature ? answer : null);

function askedDay({ date }) {
  const time = Date.UTC(date?.year, date?.month - 1, date?.day);
  return time ? new Date(time).toISOString().slice(0, 10) : "";
}

function content({ input, answer, drawing, places, forecast, selectedId, directionsFailed }) {
  const [weather, [pin]] = [weatherOf(answer), drawing.pins];
  const list = placeList(places, { selectedId, onSelect: select });
  if (answer.routes) {
    const route = answer.routes[drawing.chosen];
    const canAsk = !route.legs && input.origin && app.getHostCapabilities()?.serverTools;
    const more = directionsFailed
      ? quiet("The directions could not be had.")
      : button(".more", { onclick: showDirections }, "Show directions");
    return [routeChoices(answer.routes, drawing, choose), canAsk && more, routeDetails(route, drawing, map)];
  }
  if (answer.rows) return matrixTable(answer, drawing);
  if (answer.departures) return [placeHeading(pin), departureBoard(answer, drawing, map)];
  if (answer.area)
    return [areaSummary(answer.area, areaTitle(input.minutes, pin), drawing), list, credit(answer.attribution)];
  if (!weather) return list;
  const when = dotted(askedDay(input) && shortDate(askedDay(input)), input.hour?.toString().concat(":00"));
  return [
    placeHeading(pin),
    when && quiet(when),
    weatherNow(weather, answer, !when && forecast),
    forecast && weatherAhead(forecast, showForecast),
    credit(answer.attribution, (answer.airQuality ?? answer.pollen)?.attribution),
  ];
}

async function show(result) {
  const [answer, drawing] = [result.structuredContent ?? {}, drawingOf(result)];
  const points = pointsOf(drawing);
  document.querySelector("main").hidden = !points.length;
  if (!points.length) return;
  const places = await listed(answer, drawing, lookUp);
  update({ answer, drawing, places, forecast: null, selectedId: null, directionsFailed: false });
  map.fit(points);
  if (weatherOf(answer)) showForecast(askedDay(state.input));
}

async function showDirections() {
  // The model may have used either spelling.
  const { include_directions: _, include_polyline: __, ...input } = state.input;
  const call = { name: "compute_routes", arguments: { ...input, includeDirections: true, includePolyline: true } };
  const result = await app.callServerTool(call).catch(() => null);
  if (result?.structuredContent?.routes) show(result);
  else update({ directionsFailed: true });
}

async function showForecast(day) {
  const { answer, drawing } = state;
  const { temperature, maxTemperature } = weatherOf(answer);
  const { latitude, longitude } = drawing.pins[0];
  const imperial = (temperature ?? maxTemperature)?.unit === "FAHRENHEIT";
  const forecast = await lookUp("forecast", { latitude, longitude, imperial, day }).catch(() => state.forecast);
  if (answer === state.answer) update({ forecast });
}

app.ontoolinput = ({ arguments: input = {} }) => (state.input = input);
app.ontoolresult = show;
app.onhostcontextchanged = ({ theme }) => theme && map.setTheme(theme);
map.onLine = choose;
map.onClick = () => state.selectedId && select(null);
addEventListener("keydown", ({ key }) => key === "Escape" && map.onClick());
// The sandbox lets only the client open a link.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  event.preventDefault();
  app.openLink({ url: link.href }).catch(() => {}); // The client, or its user, may decline.
});

await app.connect();
map.setTheme(app.getHostContext()?.theme ?? "light");
