// The views, by their names in the address. A view has:
//
// - `label` and `icon` for its tab, and the `tool` without which it is not offered;
// - `form(params, page)`, if it asks anything;
// - `answer(params, page, inquiry)`, which gives the `content` and perhaps a `title`, a `status` to announce, a
//   `drawing`, the points to `focus` on and the `places` that it lists; or else an address to `redirect` to;
// - `about(place)`, the address of its question about a place, and `taking(place, params)`, the address for a click on
//   the map while it lacks a place;
// - `followsCoverage` or `refreshesAfterMs`, if its answer goes out of date.

import { connect } from "./connect.js";
import { coverage } from "./coverage.js";
import { departures } from "./departures.js";
import { directions } from "./directions.js";
import { reach } from "./reach.js";
import { search } from "./search.js";
import { weather } from "./weather.js";

export const VIEWS = { search, directions, weather, reach, departures, coverage, connect };
