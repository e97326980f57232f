"""Fits the weights of driving in towns, by robust least squares on the logarithm of each trip's time.

Two cities cannot settle every weight, and one cannot tell what the size of a town does. So each weight is drawn towards
a prior: a round figure from traffic engineering.
"""

import numpy as np

from thataway.routes.streets.times import driving

PRIORS = {
    "kmh": [80, 58, 38, 27],
    "signal_s": 6,
    "stop_s": 4,
    "turn_s": 4,
    "delay_s_per_km": [10, 20, 35, 30],
    "signal_delay_s": 8,
    "turn_delay_s": 5,
    "centre_exponent": 0.25,
    "size_exponent": 0.15,
}
# fmt: off
PRIOR_HOURS = np.array([
    [.15, .08, .05, .05, .05, .12, .4, .85, 1.15, 1.05, .9, .9, .9, .9, .95, 1, 1.05, 1.15, 1.1, .85, .6, .5, .4, .28],
    [.3, .25, .2, .12, .08, .05, .08, .15, .25, .4, .5, .6, .65, .65, .65, .65, .65, .65, .65, .6, .5, .45, .4, .35],
])
# fmt: on
_DOUBT = {"kmh": 0.15}
_USUAL_DOUBT, _HOUR_DOUBT = 0.4, 0.15
"""Standard deviations: of a weight's logarithm, and of an hour's share of the daytime delay."""
_KNOTS = np.arange(0, 24, 3)
_NOISE = 0.25
_TRIPS_A_CITY_IS_WORTH = 400
"""The trips of one city share its peculiarities, so more of them say little more about other cities."""
_DAYTIME = slice(8, 19)


def prior_weights():
    return _weights(np.zeros(_size()))


def fit(cities):
    problems, values = [_Problem(routed) for routed in cities], np.zeros(_size())
    for _ in range(8):
        errors = _errors(problems, values)
        slopes = (
            np.column_stack([_errors(problems, values + step) - errors for step in 0.02 * np.eye(len(values))]) / 0.02
        )
        trust = np.concatenate([problem.trust for problem in problems]) / (_NOISE**2 + errors**2)
        normal = slopes.T @ (slopes * trust[:, None]) + np.eye(len(values))
        values = values - np.linalg.solve(normal, slopes.T @ (trust * errors) + values)
    return _weights(values)


def _size():
    return sum(map(np.size, PRIORS.values())) + 2 * len(_KNOTS)


def _weights(values):
    """`values` are standard deviations from the priors."""
    town, rest = {}, values
    for name, prior in PRIORS.items():
        own, rest = np.split(rest, [np.size(prior)])
        town[name] = (prior * np.exp(_DOUBT.get(name, _USUAL_DOUBT) * own.reshape(np.shape(prior)))).tolist()
    shifts = [np.interp(np.arange(24), _KNOTS, day, period=24) for day in rest.reshape(2, -1)]
    hours = (PRIOR_HOURS + _HOUR_DOUBT * np.array(shifts)).clip(0)
    weekday, weekend = (hours / hours[0, _DAYTIME].mean()).tolist()
    return {"town": town, "hours": {"weekday": weekday, "weekend": weekend}}


def _errors(problems, values):
    return np.concatenate([problem.errors(_weights(values)) for problem in problems])


class _Problem:
    """One city's trips, on routes that stay as they are."""

    def __init__(self, routed):
        paths, self._seconds = routed.paths, routed.seconds
        arcs, self._arc_of = np.unique(np.concatenate([path.arcs for path in paths]), return_inverse=True)
        turns = np.concatenate([path.arcs[:-1] + 1j * path.arcs[1:] for path in paths])
        turns, self._turn_of = np.unique(turns, return_inverse=True)
        self._arcs = driving.ArcTraits(*(column[arcs] for column in driving.describe_arcs(routed.graph)))
        self._turns = driving.describe_turns(routed.graph, turns.real.astype(int), turns.imag.astype(int))
        self._shares, counts = np.concatenate([path.shares for path in paths]), np.array([len(p.arcs) for p in paths])
        self._arc_trips, self._turn_trips = (np.repeat(np.arange(len(paths)), counts - less) for less in (0, 1))
        self._hours = np.array([at.hour + at.minute / 60 for at in routed.starts])
        self._is_weekend = np.array([at.weekday() >= 5 for at in routed.starts])
        # Most taxi rides are short, and most routes that are asked for are not.
        lengths = np.array([path.distance_m for path in paths]).clip(max=8000)
        self.trust = _TRIPS_A_CITY_IS_WORTH * lengths / lengths.sum()

    def errors(self, weights):
        arcs, turns = driving.arc_times(self._arcs, weights), driving.turn_times(self._turns, weights)
        seconds, delay = (
            np.bincount(self._arc_trips, arcs[part][self._arc_of] * self._shares)
            + np.bincount(self._turn_trips, turns[part][self._turn_of], len(self._seconds))
            for part in (0, 1)
        )
        weekday, weekend = (np.interp(self._hours, np.arange(24), day, period=24) for day in weights["hours"].values())
        return np.log((seconds + np.where(self._is_weekend, weekend, weekday) * delay) / self._seconds)
