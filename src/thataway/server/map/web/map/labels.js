// Writes the base map's names in the browser's own fonts, leaving out those that would overlap.

const FAMILY = "system-ui, sans-serif";
// In the order in which they claim room.
const STYLES = {
  country: { font: "600 12px", colour: "map-district" },
  town: { font: "600 14px", colour: "map-town" },
  district: { font: "600 11px", colour: "map-district" },
  street: { font: "11px", colour: "map-name" },
  water: { font: "italic 11px", colour: "map-water-name" },
  site: { font: "11px", colour: "map-site" },
};
const ORDER = Object.keys(STYLES);
const CELL_PX = 14;
const MOST_CELLS_A_STRETCH = 1000;
const REPEAT_GAP_PX = 220;
const OVERHANG = 1.25;
const BELOW_DOT_PX = 11;
const LONGEST_SITE_NAME = 24;

/** Keeps clear of `pins` and of the `route`, both in screen positions. Gives the labels written, with their widths. */
export function paintLabels(pen, labels, { pins, route }, frame, colour) {
  const taken = new Set([...pins.flatMap(({ x, y }) => cellsUnder({ x, y }, CELL_PX)), ...cellsAlong(route, frame)]);
  const written = [];
  const inView = labels.filter(({ x, y }) => x > 0 && y > 0 && x < frame.width && y < frame.height);
  inView.sort(
    (one, other) => ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind) || (other.rank ?? 0) - (one.rank ?? 0),
  );
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: 3, strokeStyle: colour("map-halo") });
  for (const label of inView) {
    const text = label.kind === "site" ? shortened(label.text) : label.text;
    pen.font = `${STYLES[label.kind].font} ${FAMILY}`;
    const { width } = pen.measureText(text);
    const isRepeat = (other) =>
      other.text === label.text && Math.hypot(other.x - label.x, other.y - label.y) < REPEAT_GAP_PX;
    const reach = (width / 2) * Math.cos(label.angle ?? 0);
    const isCut = label.x < reach || label.x + reach > frame.width;
    if (isCut || width > label.room * OVERHANG || written.some(isRepeat)) continue;
    const drop = label.kind === "site" ? BELOW_DOT_PX : 0;
    const cells = [...cellsUnder({ ...label, y: label.y + drop }, width), ...cellsUnder(label, 0)];
    if (cells.some((cell) => taken.has(cell))) continue;
    for (const cell of cells) taken.add(cell);
    written.push({ ...label, width });
    write(pen, label, text, drop, colour(STYLES[label.kind].colour));
  }
  return written;
}

/** The place whose dot or name lies at a screen position. */
export const siteAt = (written, { x, y }) =>
  written.find(
    (label) =>
      label.id && Math.abs(x - label.x) < label.width / 2 && Math.abs(y - label.y - BELOW_DOT_PX / 2) < BELOW_DOT_PX,
  );

const shortened = (text) =>
  [...text].length > LONGEST_SITE_NAME
    ? `${[...text]
        .slice(0, LONGEST_SITE_NAME - 2)
        .join("")
        .trim()}…`
    : text;

function cellsUnder({ x, y, angle = 0 }, width) {
  const cells = [];
  for (let along = -width / 2; along <= width / 2 + CELL_PX / 2; along += CELL_PX / 2) {
    for (const across of [-CELL_PX / 2, CELL_PX / 2]) {
      const position = [
        x + along * Math.cos(angle) - across * Math.sin(angle),
        y + along * Math.sin(angle) + across * Math.cos(angle),
      ];
      cells.push(cellAt(...position));
    }
  }
  return cells;
}

function cellsAlong(line, { width, height }) {
  const isBeyond = (one, other, size) => Math.max(one, other) < 0 || Math.min(one, other) > size;
  return line.slice(1).flatMap((end, at) => {
    const { x, y } = line[at];
    if (isBeyond(x, end.x, width) || isBeyond(y, end.y, height)) return [];
    const length = Math.min(MOST_CELLS_A_STRETCH, Math.ceil(Math.hypot(end.x - x, end.y - y) / CELL_PX));
    return Array.from({ length }, (_, step) =>
      cellAt(x + ((end.x - x) * step) / length, y + ((end.y - y) * step) / length),
    );
  });
}

const cellAt = (x, y) => `${Math.floor(x / CELL_PX)},${Math.floor(y / CELL_PX)}`;

function write(pen, { x, y, angle = 0 }, text, drop, fillStyle) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  pen.fillStyle = fillStyle;
  pen.strokeText(text, 0, drop);
  pen.fillText(text, 0, drop);
  if (drop) {
    pen.beginPath();
    pen.arc(0, 0, 2.8, 0, 2 * Math.PI);
    pen.stroke();
    pen.fill();
  }
  pen.restore();
}
