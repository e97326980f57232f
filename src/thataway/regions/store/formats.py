"""The formats in which this release builds a region's parts. A region in any others is rebuilt from its sources."""

from thataway.places.index import layout as places
from thataway.routes.transit import layout as timetables

FORMATS = {"places": places.FORMAT, "streets": 4, "sketch": 2, "timetables": timetables.FORMAT}
