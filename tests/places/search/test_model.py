import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thataway.places.search.scoring.model import CONSTANT, fitted_model, shares
from thataway.places.search.words.text import first, hull, positions, runs, span, union

FEATURES = st.dictionaries(st.sampled_from(sorted(fitted_model().columns.keys() - {CONSTANT})), st.floats(0, 1))


@given(FEATURES)
def test_the_parts_of_a_score_add_up_to_it(features):
    model = fitted_model()
    assert sum(model.parts(features).values()) == pytest.approx(model.scores([features])[0], abs=1e-6)


@given(FEATURES, st.sampled_from(["name share", "prominence", "kind fit"]), st.sampled_from(["left share", "stop"]))
def test_better_evidence_never_lowers_a_score_and_worse_never_raises_it(features, good, bad):
    plain, better, worse = fitted_model().scores([features, features | {good: 1}, features | {bad: 1}])
    assert worse - 1e-9 <= plain <= better + 1e-9


@given(st.lists(st.floats(-1e3, 1e3), min_size=1))
def test_shares_leave_room_for_none_of_the_candidates(scores):
    found = shares(np.array(scores))
    assert (found >= 0).all()
    assert found.sum() <= 1 + 1e-9


@given(st.sets(st.integers(0, 90), min_size=1))
def test_a_mask_is_a_set_of_positions(chosen):
    mask = sum(1 << at for at in chosen)
    assert (list(positions(mask)), first(mask)) == (sorted(chosen), min(chosen))
    assert hull(mask) == span(min(chosen), max(chosen) + 1)
    assert union(runs(mask)) == mask
    assert len(list(runs(mask))) == sum(at - 1 not in chosen for at in chosen)
