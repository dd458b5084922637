"""The report matches a Series of known classes by name, as all else that takes a truth does."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import consensus_graph as cg
from consensus_graph.plot.page_annotations import tracks_of


@pytest.mark.parametrize("dtype", [int, "category"])
def test_a_shuffled_truth_beside_numbered_samples(dtype):
    classes = np.arange(30) // 10
    result = cg.consensus(pd.DataFrame({"a": classes, "b": classes}), random_state=0)
    truth = pd.Series(classes, dtype=dtype, name="kind").sample(frac=1, random_state=0)
    assert_array_equal(tracks_of(result, truth, None)["kind"], classes)
