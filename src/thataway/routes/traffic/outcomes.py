"""What an answer says about the traffic data that it used, or lacked."""

from thataway.core.notices import Notice


class NoLiveTraffic(Notice):
    for_model = "No live traffic data covers this trip, so its duration assumes usual conditions."


class NoTrafficSource(Notice):
    for_model = f"{NoLiveTraffic.for_model} This server has no source of traffic data (THATAWAY_TRAFFIC)."


class BlockedByClosures(Notice):
    for_model = "Reported road closures leave no way to make this trip at that time."


class IncompleteTraffic(Notice):
    for_model = "Some traffic data could not be read in time, or at all, so delays or closures may be missing."
