"""Fuzzy c-means against R's e1071."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import consensus_graph as cg

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "cmeans.json").read_text())
X = np.array(REFERENCE["x"])


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_equals_e1071(case):
    model = cg.FuzzyCMeans(3, m=case["m"], init=case["initial_centers"], max_iter=case["iter_max"], tol=1e-15)
    model.fit(X, sample_weight=case["weights"])
    tolerance = 1e-6 if case["iter_max"] > 5 else 1e-11
    assert_allclose(model.cluster_centers_, case["centers"], atol=tolerance, rtol=0)
    assert_allclose(model.membership_, case["membership"], atol=tolerance, rtol=0)
    assert_allclose(model.predict_proba(REFERENCE["new_x"]), case["new_membership"], atol=tolerance, rtol=0)
    assert model.objective_ == pytest.approx(case["objective"], rel=1e-10)
    assert_array_equal(model.labels_, case["labels"])


def test_no_step_and_no_further_start_raises_the_objective():
    by_steps = [cg.FuzzyCMeans(5, max_iter=steps, random_state=0).fit(X).objective_ for steps in range(1, 9)]
    by_starts = [cg.FuzzyCMeans(6, n_init=starts, random_state=0).fit(X).objective_ for starts in (1, 3, 20)]
    assert by_steps == sorted(by_steps, reverse=True)
    assert by_starts == sorted(by_starts, reverse=True)


def test_fuzziness_near_one_gives_hard_memberships():
    assert_allclose(cg.FuzzyCMeans(3, m=1.0001, random_state=0).fit(X).membership_.max(axis=1), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"m": 1}, "above 1"), ({"init": [[0, 0]]}, r"shape \(2, 2\)"), ({"init": "best"}, "Unknown init")],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        cg.FuzzyCMeans(**options).fit(X)
