"""Starts the download of a town whose opening hours are asked for, where only Overture's places are at hand."""

from thataway.core.ids import Origin
from thataway.core.notices import Notice
from thataway.places.query import Answer
from thataway.places.vocabulary.meanings import Fact
from thataway.services.context import Services


def request_hours(answer: Answer, services: Services) -> list[Notice]:
    wants_hours = answer.asked.when is not None or Fact.HOURS in answer.asked.facts
    if not (wants_hours and answer.entries and (first := answer.places[0]).id.origin is Origin.OVERTURE):
        return []
    is_in_region = services.registry.covering([first.point])
    notice = None if is_in_region else services.registry.request_town([first])
    return [notice] if notice else []
