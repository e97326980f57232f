"""The next_departures tool."""

from thataway.tools.next_departures.schema import NextDeparturesRequest, NextDeparturesResponse
from thataway.tools.next_departures.tool import TOOL

__all__ = ["TOOL", "NextDeparturesRequest", "NextDeparturesResponse"]
