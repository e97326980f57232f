from thataway.core.errors import FailedPrecondition, InvalidArgument, NotCovered, Unavailable
from thataway.core.geo import Point
from thataway.core.notices import Verbatim
from thataway.core.place import Place
from thataway.services.context import Context
from thataway.tools.common.batch import BatchResponse, Resolved, attempt_each

CONTEXT = Context(services=None)


def resolved(number, *notices):
    place = Place.at(Point(number, 0))
    return Resolved(str(place.id), place, list(map(Verbatim, notices)))


def test_every_failure_stays_at_its_index_with_one_of_googles_three_codes():
    def fail(error):
        raise error

    errors = [kind(Verbatim("a")) for kind in (InvalidArgument, NotCovered, Unavailable, FailedPrecondition)]
    errors.append(KeyError("private"))
    answer = BatchResponse.of(attempt_each(errors, fail), CONTEXT).to_wire()
    assert list(answer) == ["failedRequests"]
    codes = {index: status["code"] for index, status in answer["failedRequests"].items()}
    assert codes == {"0": 3, "1": 5, "2": 13, "3": 13, "4": 13}
    assert "private" not in str(answer)


def test_a_notice_stands_once_after_the_indexes_that_it_is_about():
    outcomes = [resolved(0, "Roughly."), resolved(1), resolved(2, "Roughly.", "Closed.")]
    assert BatchResponse.of(outcomes, CONTEXT).notices == ["[0, 2] Roughly.", "[2] Closed."]


def test_a_link_with_more_stops_than_google_opens_comes_with_a_notice():
    assert BatchResponse.of([resolved(number) for number in range(11)], CONTEXT).notices == []
    (notice,) = BatchResponse.of([resolved(number) for number in range(12)], CONTEXT).notices
    assert "saveToMapsUrl" in notice
