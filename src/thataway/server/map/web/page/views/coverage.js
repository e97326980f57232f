// Coverage: the regions, the fetched areas, and the builds under way.

import { notice, quiet } from "../../answers/common.js";
import { element } from "../../dom.js";
import { dotted, fullDate } from "../../format.js";
import { NO_DRAWING, boundsOf, decodeAreas, pointOf } from "../../map/geometry.js";
import { copyable } from "../controls.js";
import { href } from "../state.js";

const TIMETABLE_STATES = {
  current: ({ lastDay }) => ["good", lastDay ? `Valid until ${fullDate(lastDay)}` : "Valid"],
  expiring: ({ lastDay }) => ["warn", `Ends soon, on ${fullDate(lastDay)}`],
  expired: ({ lastDay }) => ["bad", `Expired on ${fullDate(lastDay)}`],
  future: ({ firstDay }) => ["warn", `Starts on ${fullDate(firstDay)}`],
  unusable: ({ error }) => ["bad", `Not usable: ${error}`],
};

const outlineOf = (entry) => decodeAreas(entry.areas).flatMap((rings) => rings[0]);

export const regionAt = (position, regions) =>
  regions.find((region) => boundsOf(outlineOf(region)).contains(pointOf(position)));

export const coverage = {
  label: "Coverage",
  icon: "layers",
  followsCoverage: true,

  answer(params, page) {
    const { regions, fetched, builds, problems, fetches, add } = page.coverage;
    const picked = params.get("area");
    const item = (entry, tone, ...details) => {
      const attributes = {
        id: `area-${tone}-${entry.name}`,
        href: href("coverage", { area: entry.name }),
        "aria-current": entry.name === picked,
      };
      return element(`li.${tone}`, {}, element("a", attributes, entry.name), details);
    };
    const section = (heading, items) =>
      items.length > 0 && [element("h2", {}, heading), element("ul.areas", {}, items)];
    const areas = (entries, style) =>
      entries.flatMap((entry) => decodeAreas(entry.areas).map((rings) => ({ rings, ...style })));
    const shown =
      [...regions, ...fetched, ...builds].find((entry) => entry.name === picked) ??
      regionAt(page.map.centre, regions) ??
      regions[0];
    return {
      content: [
        problems.map(notice),
        section(
          "Being added",
          builds.map((build) =>
            item(build, "building", build.failure ? element("p.bad", {}, build.failure) : quiet(build.stage)),
          ),
        ),
        section(
          "Regions",
          regions.map((region) => item(region, "region", regionDetails(region))),
        ),
        section(
          "Fetched areas",
          fetched.map((area) =>
            item(area, "fetched", quiet("Places and streets, without opening hours or timetables")),
          ),
        ),
        element("h2", {}, "Add a region"),
        quiet(
          fetches && "Other areas are fetched when you ask about them. ",
          "To install a town, a state or a country, run this with its name:",
        ),
        copyable(add, "the command that adds a region"),
      ],
      drawing: {
        ...NO_DRAWING,
        areas: [
          ...areas(regions, {}),
          ...areas(fetched, { tone: "good" }),
          ...areas(builds, { tone: "warn", isPending: true }),
        ],
      },
      focus: shown ? outlineOf(shown) : [],
    };
  },
};

function regionDetails({ isSample, mapDate, timetables, update }) {
  const rows = timetables.map((timetable) => {
    const [tone, text] = TIMETABLE_STATES[timetable.state](timetable);
    return element(
      "p",
      {},
      `Timetable ${timetable.name}: `,
      element(`span.${tone}`, {}, dotted(text, timetable.isLive && "live delays")),
    );
  });
  return [
    quiet(
      dotted(
        isSample && "The sample, served until you add a region",
        mapDate && `Map of ${fullDate(mapDate)}`,
        !rows.length && "No timetables",
      ),
    ),
    rows,
    timetables.some(({ state }) => state === "expired" || state === "expiring") &&
      copyable(update, "the command that updates it"),
  ];
}
