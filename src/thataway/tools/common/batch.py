"""What the two resolvers share: results in the order of the inputs, with each failure at its own index."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

from pydantic import Field

from thataway.core.cancellation import checkpoint
from thataway.core.errors import Code, ThatawayError
from thataway.core.ids import Origin
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.links.google_ids import is_google_id
from thataway.links.google_urls import MAX_WAYPOINTS, LinkedPlace, link_to_all
from thataway.services.context import Context
from thataway.tools.common import notices
from thataway.tools.common.wire import Attribution, Input, LatLng, Message, Response, resource_name

_log = logging.getLogger(__name__)


class Resolved(NamedTuple):
    """The result for one input."""

    id: str
    """Bare; ours or Google's."""
    place: Place | None
    """None for a Google ID that could not be located."""
    notices: Sequence[Notice] = ()
    text: str = ""
    """What the input called a place that could not be located."""


class BatchRequest(Input):
    include_details: bool = Field(False, description="Also return each place's name, address and position.")


class Entity(Message):
    place: str = Field("", description="places/<id>; pass it to other tools as placeId.")
    name: str = ""
    address: str = ""
    location: LatLng | None = None
    attribution: Attribution | None = None

    @classmethod
    def of(cls, resolved: Resolved, include_details: bool) -> Self:
        resource, place = resource_name(resolved.id), resolved.place
        if not include_details:
            return cls(place=resource)
        if place is None:
            return cls(place=resource, name=resolved.text)
        entity = cls(place=resource, name=place.name, address=place.address, location=LatLng.of(place.point))
        if place.id.origin is not Origin.POSITION:
            entity.attribution = Attribution.crediting(place.name or place.label, [place.credit.name], place.credit.url)
        return entity


class FailureStatus(Message):
    code: int = Field(description="3: bad input. 5: not found. 13: worth a retry.")
    message: str

    @classmethod
    def of(cls, error: ThatawayError, context: Context) -> Self:
        final = error.code in (Code.INVALID_ARGUMENT, Code.NOT_FOUND)
        return cls(code=error.code if final else Code.INTERNAL, message=error.notice.words(context.audience))


class BatchResponse(Response):
    failed_requests: dict[str, FailureStatus] = Field({}, description="By zero-based index of the input.")
    save_to_maps_url: str = ""

    @classmethod
    def of(cls, outcomes: Sequence[Resolved | ThatawayError], context: Context, **results: Any) -> Self:
        """`results` is the subclass's own list, in line with `outcomes`."""
        failed = {
            str(at): FailureStatus.of(one, context) for at, one in enumerate(outcomes) if isinstance(one, ThatawayError)
        }
        resolved = {at: one for at, one in enumerate(outcomes) if isinstance(one, Resolved)}
        caveats = _numbered_notices(resolved)
        saved = link_to_all(map(_linked_place, resolved.values()))
        if not saved.opens_all:
            caveats.append(notices.TooManyStopsForLink(MAX_WAYPOINTS + 2))
        return cls(failed_requests=failed, save_to_maps_url=saved.url, notices=context.sentences(caveats), **results)


def attempt_each[Item, Result](
    items: Iterable[Item], resolve: Callable[[Item], Result]
) -> list[Result | ThatawayError]:
    """Each item's result, or the error that it met."""
    outcomes: list[Result | ThatawayError] = []
    for item in items:
        checkpoint()
        try:
            outcomes.append(resolve(item))
        except ThatawayError as error:
            outcomes.append(error)
        except Exception:
            _log.exception("One item of a batch failed")
            outcomes.append(ThatawayError(notices.ItemFailed()))
    return outcomes


def _numbered_notices(resolved: dict[int, Resolved]) -> list[Notice]:
    """Each notice once, with the indexes of the inputs that it is about."""
    indexes: dict[Notice, list[int]] = {}
    for index, one in resolved.items():
        for notice in one.notices:
            indexes.setdefault(notice, []).append(index)
    return [notices.AboutItems(about, notice) for notice, about in indexes.items()]


def _linked_place(resolved: Resolved) -> LinkedPlace:
    google_id = resolved.id if is_google_id(resolved.id) else ""
    return LinkedPlace(google_id, resolved.place.point if resolved.place else None, resolved.text)
