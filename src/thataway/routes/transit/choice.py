"""Chooses and ranks the journeys that are offered."""

from thataway.routes.transit.preferences import MAX_ROUTES, rank
from thataway.routes.transit.router import NEAR_HORIZON_S, Journey, JourneyQuery, JourneySearch, Router

MAX_SLOWER_S = 45 * 60
"""An alternative with fewer changes may lose this much to the best."""


def cost(query: JourneyQuery, journey: Journey) -> tuple[int, int]:
    return rank(journey.departure, journey.arrival, journey.rides, arrive_by=query.arrive_by)


def best_of(router: Router, found: JourneySearch) -> Journey:
    return router.tightened(found, min(found.journeys, key=lambda journey: cost(found.query, journey)))


def with_alternatives(router: Router, found: JourneySearch) -> list[Journey]:
    """Journeys with other numbers of changes, then the next ones in time, best first."""
    query = found.query
    worst = min(cost(query, journey)[0] for journey in found.journeys) + MAX_SLOWER_S
    offered = [router.tightened(found, journey) for journey in found.journeys if cost(query, journey)[0] <= worst]
    latest = min(offered, key=lambda journey: cost(query, journey))
    for _ in range(2 * MAX_ROUTES):
        if len(offered) >= MAX_ROUTES:
            break
        after = query._replace(moment=(latest.arrival if query.arrive_by else latest.departure) + query.sign)
        following = router.search(after, NEAR_HORIZON_S)
        if not following.journeys:
            break
        latest = best_of(router, following)
        if not any(_runs(latest) == _runs(other) or _dominates(other, latest) for other in offered):
            offered.append(latest)
    return sorted(offered, key=lambda journey: cost(query, journey))[:MAX_ROUTES]


def _runs(journey: Journey) -> list[tuple[int, int]]:
    return [(segment.run, segment.day) for segment in journey.segments]


def _dominates(one: Journey, other: Journey) -> bool:
    return one.departure >= other.departure and one.arrival <= other.arrival and one.rides <= other.rides
