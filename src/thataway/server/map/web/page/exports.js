// Places and a route as a file for other map programs.

import { button, element, icon } from "../dom.js";
import { pointOf } from "../map/geometry.js";

const XML_HEAD = '<?xml version="1.0" encoding="UTF-8"?>';

const xmlText = (text) => new XMLSerializer().serializeToString(document.createTextNode(text.replace(/\p{Cc}/gu, " ")));
const xmlFile = (...lines) => `${[XML_HEAD, ...lines].flat().join("\n")}\n`;
const placemark = (shape, points, name = "Route") =>
  `<Placemark><name>${xmlText(name)}</name><${shape}><coordinates>${points.join(" ")}</coordinates></${shape}></Placemark>`;
const feature = (type, coordinates, name = "Route") => ({
  type: "Feature",
  geometry: { type, coordinates },
  properties: { name },
});

const FORMATS = {
  KML: {
    type: "application/vnd.google-earth.kml+xml",
    write: (pins, lines, credit) =>
      xmlFile(
        `<kml xmlns="http://www.opengis.net/kml/2.2"><Document><description>${xmlText(credit)}</description>`,
        pins.map((pin) => placemark("Point", [pointOf(pin)], pin.name)),
        lines.map((line) => placemark("LineString", line)),
        "</Document></kml>",
      ),
  },
  GPX: {
    type: "application/gpx+xml",
    write: (pins, lines, credit) =>
      xmlFile(
        '<gpx xmlns="http://www.topografix.com/GPX/1/1" version="1.1" creator="Thataway">',
        `<metadata><desc>${xmlText(credit)}</desc></metadata>`,
        pins.map((pin) => `<wpt lat="${pin.latitude}" lon="${pin.longitude}"><name>${xmlText(pin.name)}</name></wpt>`),
        lines.flatMap((line) => [
          "<trk><trkseg>",
          ...line.map(([lng, lat]) => `<trkpt lat="${lat}" lon="${lng}"/>`),
          "</trkseg></trk>",
        ]),
        "</gpx>",
      ),
  },
  GeoJSON: {
    type: "application/geo+json",
    write: (pins, lines, attribution) => {
      const features = [
        ...pins.map((pin) => feature("Point", pointOf(pin), pin.name)),
        ...lines.map((line) => feature("LineString", line)),
      ];
      return JSON.stringify({ type: "FeatureCollection", attribution, features });
    },
  },
};

/** Of a drawing's lines, the chosen one is saved. `attributions` are those of the answer's places or route. */
export function exportButtons({ pins, lines, chosen }, attributions) {
  const sources = new Set(attributions.flatMap(({ title }) => title.split(" - ").at(-1).split(", ")));
  const credit = `Sources: ${[...sources].join(", ").replace("OpenStreetMap", "© OpenStreetMap contributors (ODbL)")}`;
  const buttons = Object.entries(FORMATS).map(([label, { type, write }]) => {
    const save = () => {
      const href = URL.createObjectURL(new Blob([write(pins, lines.slice(chosen, chosen + 1), credit)], { type }));
      element("a", { href, download: `${lines.length ? "route" : "places"}.${label.toLowerCase()}` }).click();
      URL.revokeObjectURL(href);
    };
    return button(".small", { onclick: save, "aria-label": `Save ${label}` }, icon("download"), label);
  });
  return element(".chips", {}, buttons);
}
