// The one map view, shared by the page and the MCP App.

import { element } from "../dom.js";
import { BaseMap, frameOf } from "./base.js";
import { NO_DRAWING, boundsOf, pointOf } from "./geometry.js";
import { paintLabels, siteAt } from "./labels.js";
import { otherLineAt, paintDrawing } from "./overlay.js";
import { Pins, lightUpPlaces } from "./pins.js";

const BLANK_STYLE = { version: 8, sources: {}, layers: [] };
const FIT_MAX_ZOOM = 16;
const FIT_MARGIN_SHARE = 0.12;
const [CREDIT_PX, ZOOM_BUTTONS_PX] = [14, 60];
const TILES_PATIENCE_MS = 2500;
const DOUBLE_CLICK_MS = 250;
const OSM_CREDIT = '© <a href="https://www.openstreetmap.org/copyright" target="_blank">OpenStreetMap</a> contributors';

export class MapView {
  #map;
  #styles;
  #base;
  #pins;
  // Lines go on a canvas of our own: MapLibre's layers need a worker, which a chat client's sandbox may forbid.
  #pen = element("canvas.overlay").getContext("2d");
  #drawing = NO_DRAWING;
  #labels = [];
  #spot;
  #theme;
  /** "awaited", "present" or "absent". While they are absent, the base map is drawn. */
  #tiles = "absent";
  #fitted;
  #isMovedByUser = false;
  #click;

  /** Called with { lng, lat } and, where its name was clicked, a place's ID. */
  onClick = () => {};
  /** Called with the number of a line that is not the chosen one. */
  onLine;
  /** Called when the user, and not the program, has moved the map. */
  onMoved = () => {};

  /** `styles` is { light, dark } or null, and `lookUp(name, query)` asks the server. */
  constructor(container, styles, lookUp, options = {}) {
    this.#styles = styles;
    const flat = { dragRotate: false, maxPitch: 0, renderWorldCopies: false, maxZoom: 19 };
    const attributionControl = { customAttribution: OSM_CREDIT, compact: false };
    const map = (this.#map = new maplibregl.Map({
      container,
      style: BLANK_STYLE,
      attributionControl,
      ...flat,
      ...options,
    }));
    map.touchZoomRotate.disableRotation();
    map.keyboard.disableRotation();
    map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
    map.getCanvas().after(this.#pen.canvas);
    this.#base = new BaseMap(lookUp, () => this.#paint());
    this.#pins = new Pins(map);
    lightUpPlaces();

    map.on("move", () => this.#paint());
    map.on("movestart", (event) => event.originalEvent && this.#takenByUser());
    map.on("wheel", () => options.cooperativeGestures || this.#takenByUser());
    map.on("moveend", () => {
      this.#paint();
      if (this.#isMovedByUser) this.onMoved();
      this.#isMovedByUser = false;
    });
    map.on("resize", () => this.#fitted && this.fit(this.#fitted));
    map.on("click", (event) => this.#clicked(event));
    map.on("dblclick", () => clearTimeout(this.#click));
    map.on("mousemove", ({ point }) =>
      map.getCanvas().classList.toggle("over-site", Boolean(siteAt(this.#labels, point))),
    );
    map.on("sourcedata", (event) => event.tile && this.#noteTiles("present"));
    map.on("error", () => this.#tiles === "awaited" && this.#noteTiles("absent"));
  }

  setTheme(theme) {
    if (theme === this.#theme) return;
    this.#theme = document.documentElement.dataset.theme = theme;
    if (this.#styles) {
      this.#map.setStyle(this.#styles[theme], { diff: false });
      setTimeout(() => this.#tiles === "awaited" && this.#noteTiles("absent"), TILES_PATIENCE_MS);
    }
    this.#noteTiles(this.#styles ? "awaited" : "absent");
  }

  get centre() {
    const { lat, lng } = this.#map.getCenter().wrap();
    return { latitude: Number(lat.toFixed(5)), longitude: Number(lng.toFixed(5)) };
  }

  /** "zoom/latitude/longitude", as in OpenStreetMap's links. */
  get camera() {
    return [Number(this.#map.getZoom().toFixed(2)), ...Object.values(this.centre)].join("/");
  }

  /** False if the text is not a camera. */
  moveTo(camera) {
    const [zoom, lat, lng] = camera.split("/").map(parseFloat);
    if (!(zoom >= -2 && Math.abs(lat) <= 90 && Math.abs(lng) <= 180)) return false;
    [this.#fitted, this.#isMovedByUser] = [null, false];
    if (camera !== this.camera) this.#map.jumpTo({ zoom, center: [lng, lat] });
    return true;
  }

  /** Shows all the points, and keeps doing so while the map changes its size. */
  fit(points) {
    [this.#fitted, this.#isMovedByUser] = [points, false];
    const { width, height } = frameOf(this.#map);
    const margin = Math.min(width, height) * FIT_MARGIN_SHARE;
    const padding = {
      top: margin,
      left: margin,
      right: Math.max(margin, Math.min(width / 4, ZOOM_BUTTONS_PX)),
      bottom: Math.min(height / 3, margin + CREDIT_PX),
    };
    if (margin) this.#map.fitBounds(boundsOf(points), { padding, maxZoom: FIT_MAX_ZOOM, animate: false });
  }

  show(drawing, selectedId, onSelect) {
    this.#drawing = drawing;
    this.#spot = null;
    this.#pins.show(drawing.pins, selectedId, onSelect);
    this.#paint();
  }

  /** Marks one point of a route, or with none clears the mark. */
  spot(point) {
    this.#spot = point;
    this.#paint();
  }

  /** For when the server's regions have changed. */
  reloadBase() {
    this.#base.forget();
    this.#paint();
  }

  #project = (point) => this.#map.project(point);

  #takenByUser() {
    [this.#fitted, this.#isMovedByUser] = [null, true];
  }

  #clicked({ point, lngLat }) {
    const line = otherLineAt(this.#pen, this.#drawing, point, this.#project);
    const site = siteAt(this.#labels, point);
    clearTimeout(this.#click);
    if (line >= 0 && this.onLine) this.onLine(line);
    else this.#click = setTimeout(() => this.onClick(lngLat.wrap(), site?.id), DOUBLE_CLICK_MS);
  }

  #noteTiles(state) {
    if (state === "present" && this.#tiles === state) return;
    this.#tiles = this.#map.getContainer().dataset.tiles = state;
    this.#paint();
  }

  #paint() {
    const [pen, frame] = [this.#pen, frameOf(this.#map)];
    Object.assign(pen.canvas, { width: frame.width * devicePixelRatio, height: frame.height * devicePixelRatio });
    Object.assign(pen, { lineCap: "round", lineJoin: "round" }).scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(pen.canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const labels = this.#tiles === "absent" && this.#theme ? this.#base.paint(pen, frame, colour) : [];
    paintDrawing(pen, this.#drawing, this.#spot, this.#project, colour);
    const { pins, lines, chosen } = this.#drawing;
    const route = (labels.length && lines[chosen]) || [];
    const obstacles = { pins: pins.map(pointOf).map(this.#project), route: route.map(this.#project) };
    this.#labels = paintLabels(pen, labels, obstacles, frame, colour);
  }
}
