// A list of places as a file for other map programs.

import { button, element, icon } from "../dom.js";

const xmlText = (text) => new XMLSerializer().serializeToString(document.createTextNode(text.replace(/\p{Cc}/gu, " ")));
const XML_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n';
const CREDIT = "© OpenStreetMap contributors (ODbL); towns from GeoNames (CC BY 4.0)";

const FORMATS = {
  KML: {
    type: "application/vnd.google-earth.kml+xml",
    write: (pins) =>
      `${XML_HEAD}<kml xmlns="http://www.opengis.net/kml/2.2"><Document><description>${CREDIT}</description>\n` +
      pins
        .map(({ name, latitude, longitude }) => {
          const point = `<Point><coordinates>${longitude},${latitude}</coordinates></Point>`;
          return `<Placemark><name>${xmlText(name)}</name>${point}</Placemark>\n`;
        })
        .join("") +
      "</Document></kml>\n",
  },
  GPX: {
    type: "application/gpx+xml",
    write: (pins) =>
      `${XML_HEAD}<gpx xmlns="http://www.topografix.com/GPX/1/1" version="1.1" creator="Thataway">` +
      `<metadata><desc>${CREDIT}</desc></metadata>\n` +
      pins
        .map((pin) => `<wpt lat="${pin.latitude}" lon="${pin.longitude}"><name>${xmlText(pin.name)}</name></wpt>\n`)
        .join("") +
      "</gpx>\n",
  },
  GeoJSON: {
    type: "application/geo+json",
    write: (pins) => {
      const features = pins.map(({ name, latitude, longitude }) => ({
        type: "Feature",
        geometry: { type: "Point", coordinates: [longitude, latitude] },
        properties: { name },
      }));
      return JSON.stringify({ type: "FeatureCollection", attribution: CREDIT, features }, null, 2);
    },
  },
};

export function exportButtons(pins) {
  const buttons = Object.entries(FORMATS).map(([label, { type, write }]) => {
    const save = () => {
      const href = URL.createObjectURL(new Blob([write(pins)], { type }));
      element("a", { href, download: `places.${label.toLowerCase()}` }).click();
      URL.revokeObjectURL(href);
    };
    return button(".small", { onclick: save, "aria-label": `Save ${label}` }, icon("download"), label);
  });
  return element(".chips", {}, buttons);
}
