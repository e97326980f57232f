"""How near any model can come to the measured trips: `python -m scripts.times.floor DATA`. It needs scikit-learn.

Boosted trees correct our time from the route's classes of road, signals, turns and hour. Fitted on the other city, they
show what a richer model would gain. Fitted on the city itself, with the ends and the date, they show the floor.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

from scripts.fit_times import CITIES
from scripts.times.trips import report, route_trips
from thataway.routes.streets.network.layout import RoadClass
from thataway.routes.streets.times import driving
from thataway.routes.trip import Mode

_OWN_COLUMNS = 6
"""The last ones, which mean nothing in another city."""


def features(routed):
    arcs, rows = driving.describe_arcs(routed.graph), []
    for path, start in zip(routed.paths, routed.starts, strict=True):
        metres = max(path.distance_m, 1)
        classes = np.bincount(arcs.road_class[path.arcs], path.metres, len(RoadClass))[: RoadClass.LIVING_STREET]
        sums = *classes, arcs.signals[path.arcs].sum(), arcs.signal_density[path.arcs] @ path.metres, path.duration_s
        time = start.hour + start.minute / 60, start.weekday() >= 5
        own = *path.line[0], *path.line[-1], start.weekday(), start.toordinal()
        rows.append((path.duration_s, metres, *np.divide(sums, metres), *time, *own))
    return np.array(rows)


def trees():
    return HistGradientBoostingRegressor(
        loss="absolute_error", max_iter=120, learning_rate=0.06, max_leaf_nodes=12, min_samples_leaf=25, random_state=0
    )


def main(data):
    routed = {city: route_trips(data, f"{city}-roads", f"drive-{city}", Mode.DRIVE, None) for city in CITIES}
    rows = {city: features(trips) for city, trips in routed.items()}
    for city, other in (CITIES, CITIES[::-1]):
        trips = routed[city]
        model = trees().fit(rows[other][:, :-_OWN_COLUMNS], np.log(routed[other].ratios))
        errors = {
            "fitted on the other city": model.predict(rows[city][:, :-_OWN_COLUMNS]),
            "fitted on four fifths of the city itself": cross_val_predict(
                trees(), rows[city], np.log(trips.ratios), cv=KFold(5, shuffle=True, random_state=0)
            ),
        }
        for name, error in errors.items():
            report(f"{city}, trees {name}", trips._replace(seconds=trips.seconds * np.exp(error)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
