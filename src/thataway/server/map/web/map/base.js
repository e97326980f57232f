// The base map that the server makes from its regions, for where there are no other tiles.

const TILE_PX = 512;
const EXTENT = 4096;
const MAX_ZOOM = 18;
const TILES_KEPT = 120;
const RETRY_MS = 5000;
const FILLS = ["land", "built", "park", "wood", "water", "building"];
// Widths are in pixels at this zoom, and grow by this factor with each level.
const [WIDTHS_ZOOM, WIDTHS_GROWTH] = [15, 1.5];
const THIN_CASINGS_BELOW_ZOOM = 12.5;
const BELOW_ROADS = [
  { layer: "river", colour: "water", width: 5 },
  { layer: "stream", colour: "water", width: 1.5 },
  { layer: "path", colour: "path", width: 1, widest: 1.6, dashes: [3, 3] },
];
const ROADS = [
  { layer: "service", colour: "street", width: 2 },
  { layer: "street", colour: "street", width: 4 },
  { layer: "tertiary", colour: "street", width: 6 },
  { layer: "secondary", colour: "secondary", width: 6.5 },
  { layer: "primary", colour: "primary", width: 7 },
  { layer: "motorway", colour: "motorway", width: 8 },
];
const ABOVE_ROADS = [
  { layer: "tram", colour: "rail", width: 0.8, widest: 1.2 },
  { layer: "rail", colour: "rail", width: 2, widest: 2.6 },
  { layer: "rail", colour: "land", width: 0.9, widest: 1.2, dashes: [7, 9], fromZoom: 13 },
];

export class BaseMap {
  #lookUp;
  #onLoad;
  /** By "zoom/column/row", the one used longest ago first. */
  #tiles = new Map();
  #shown = [];

  constructor(lookUp, onLoad) {
    this.#lookUp = lookUp;
    this.#onLoad = onLoad;
  }

  forget() {
    this.#tiles.clear();
  }

  /** Draws the tiles at hand, asks for those that are missing, and gives the labels with their places on the screen. */
  paint(pen, frame, colour) {
    const zoom = Math.max(0, Math.min(MAX_ZOOM, Math.round(frame.zoom)));
    // While the zoom changes, the tiles of the levels that it passes are not worth asking for.
    const wanted = frame.isZooming ? this.#shown : this.#tilesOver(frame, zoom);
    const loaded = wanted.filter((tile) => tile.paths);
    if (loaded.length === wanted.length || (this.#shown[0]?.zoom ?? zoom) === zoom) this.#shown = loaded;
    const placed = this.#shown.map((tile) => {
      const size = frame.worldPx / 2 ** tile.zoom;
      return { ...tile, x: tile.column * size - frame.left, y: tile.row * size - frame.top, scale: size / EXTENT };
    });
    paintLayers(pen, placed, frame.zoom, colour);
    return placed.flatMap(({ labels, x, y, scale }) =>
      labels.map((label) => ({ ...label, x: x + label.x * scale, y: y + label.y * scale, room: label.room * scale })),
    );
  }

  #tilesOver({ left, top, width, height, worldPx }, zoom) {
    const numbers = (start, length) => {
      const [first, last] = [start, start + length].map((px) =>
        Math.max(0, Math.min(2 ** zoom - 1, Math.floor((px / worldPx) * 2 ** zoom))),
      );
      return Array.from({ length: last - first + 1 }, (_, step) => first + step);
    };
    return numbers(top, height).flatMap((row) =>
      numbers(left, width).map((column) => this.#tile({ zoom, column, row })),
    );
  }

  #tile(address) {
    const key = Object.values(address).join("/");
    const tile = this.#tiles.get(key) ?? this.#load(address, key);
    this.#tiles.delete(key);
    this.#tiles.set(key, tile);
    if (this.#tiles.size > TILES_KEPT) this.#tiles.delete(this.#tiles.keys().next().value);
    return tile;
  }

  #load(address, key) {
    const tile = { ...address };
    this.#lookUp("base", address)
      .catch(() => {
        // It is only a backdrop: without it the answers are still drawn, and a later paint asks again.
        setTimeout(() => this.#tiles.delete(key), RETRY_MS);
        return { paths: {}, labels: [] };
      })
      .then(({ paths, labels }) => {
        tile.paths = Object.fromEntries(Object.entries(paths).map(([layer, path]) => [layer, new Path2D(path)]));
        tile.labels = labels;
        this.#onLoad();
      });
    return tile;
  }
}

/** Where the map's top left corner lies in a world of `worldPx` pixels a side. */
export function frameOf(map) {
  const { clientWidth: width, clientHeight: height } = map.getContainer();
  const [zoom, centre] = [map.getZoom(), maplibregl.MercatorCoordinate.fromLngLat(map.getCenter())];
  const worldPx = TILE_PX * 2 ** zoom;
  const [left, top] = [centre.x * worldPx - width / 2, centre.y * worldPx - height / 2];
  return { zoom, worldPx, left, top, width, height, isZooming: map.isZooming() };
}

function paintLayers(pen, tiles, zoom, colour) {
  const inEachTile = (layer, draw) => {
    for (const { paths, x, y, scale } of tiles.filter((tile) => tile.paths[layer])) {
      pen.save();
      pen.transform(scale, 0, 0, scale, x, y);
      draw(paths[layer], scale);
      pen.restore();
    }
  };
  const stroke = (line, name = line.colour, extraPx = 0) => {
    const { layer, width, widest = Infinity, dashes = [], fromZoom = 0 } = line;
    const px = Math.min(widest, Math.max(width / 7, 0.7, width * WIDTHS_GROWTH ** (zoom - WIDTHS_ZOOM))) + extraPx;
    if (zoom < fromZoom) return;
    inEachTile(layer, (path, scale) => {
      Object.assign(pen, {
        strokeStyle: colour(`map-${name}`),
        lineWidth: px / scale,
        lineCap: dashes.length ? "butt" : "round",
      });
      pen.setLineDash(dashes.map((length) => length / scale));
      pen.stroke(path);
    });
  };
  for (const layer of FILLS)
    inEachTile(layer, (path) => Object.assign(pen, { fillStyle: colour(`map-${layer}`) }).fill(path));
  for (const line of BELOW_ROADS) stroke(line);
  for (const road of ROADS) stroke(road, "casing", zoom < THIN_CASINGS_BELOW_ZOOM ? 0.8 : 1.4);
  for (const line of [...ROADS, ...ABOVE_ROADS]) stroke(line);
}
