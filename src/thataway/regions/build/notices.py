"""Why a map file is refused."""

from thataway.core.notices import Notice

_HOW_TO_EXPORT = (
    " From Overpass, ask for XML, and end the query with: (._;>;); out meta;"
    " In overpass turbo, then choose Export, raw OSM data."
)


class MapEmpty(Notice):
    label: str
    for_model = "{label} is empty. Download or export it again."


class MapUnreadable(Notice):
    label: str
    cause: str
    for_model = "{label} is cut short, damaged, or not an OpenStreetMap file in PBF or XML form ({cause})."


class MapIsJson(Notice):
    label: str
    for_model = "{label} is JSON, and a map must be OpenStreetMap PBF or XML." + _HOW_TO_EXPORT


class MapHasHistory(Notice):
    label: str
    for_model = "{label} holds history or changes. Use an extract of the current map."


class MapHasNoNodes(Notice):
    label: str
    for_model = "{label} holds no map data with positions." + _HOW_TO_EXPORT


class WaysLackNodes(Notice):
    label: str
    for_model = (
        "{label} has ways without their nodes, as Overpass writes them for out geom, out center and out tags,"
        " so its streets and buildings would be lost." + _HOW_TO_EXPORT
    )


class MapEndsBeforeWays(Notice):
    label: str
    for_model = "{label} is cut short: it ends before its streets. Download it again."


class ServerGaveUp(Notice):
    label: str
    remark: str
    for_model = (
        "{label} is cut short, because the server that wrote it gave up: {remark!r}."
        " Export a smaller area, or raise the query's timeout."
    )


class MapHasNoStreetsOrPlaces(Notice):
    label: str
    for_model = "{label} holds no streets and no places. Use an unfiltered extract."
