"""What compute_reachable_area says about its answer."""

from thataway.core.notices import Notice


class AreaMeetsMapEdge(Notice):
    for_model = (
        "The area reaches the edge of the installed map, so more may be in reach beyond it. "
        "`{program} add{home}` installs a larger region."
    )
    for_person = "The area reaches the edge of the installed map, so more may be in reach beyond it."


class NothingInReach(Notice):
    text: str
    for_model = 'Nothing that matches "{text}" is recorded within reach.'
