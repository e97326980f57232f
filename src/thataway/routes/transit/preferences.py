"""The limits and trade-offs of journeys, shared by our planner and MOTIS."""

USUAL_WALK_M = 1600
LONGEST_WALK_M = 4000
"""To or from a stop, when the nearer stops give no journey or only a slow one."""
LONGEST_WALK_ALONE_M = 6000
CHANGE_WORTH_S = 120
"""A change of vehicle must save more than this to be worth making."""
MAX_ROUTES = 4


def rank(departure: int, arrival: int, rides: int, *, arrive_by: bool) -> tuple[int, int]:
    """Lower is better. Walking alone costs as much as one ride, and wins a tie."""
    return (-departure if arrive_by else arrival) + CHANGE_WORTH_S * max(0, rides - 1), rides
