"""The generators against the definitions in R's mlbench."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from consensus_graph import datasets

SIZES_IN_R = {
    "cassini": [200, 200, 100],
    "cuboids": [143, 143, 143, 71],
    "shapes": [125] * 4,
    "smiley": [83, 83, 125, 209],
    "ringnorm": [250] * 2,
    "spirals": [250] * 2,
    "threenorm": [250] * 2,
}


def classes(name, n_samples=40_000, **options):
    X, y = datasets.MLBENCH[name](n_samples, random_state=0, **options)
    return [X[y == label] for label in np.unique(y)]


def assert_fills(points, low, high):
    assert_allclose([points.min(axis=0), points.max(axis=0)], [low, high], atol=0.03)


def assert_gaussian(points, mean, deviation):
    assert_allclose(points.mean(axis=0), mean, atol=0.05 * deviation)
    assert_allclose(points.std(axis=0), deviation, rtol=0.04)


@pytest.mark.parametrize("name", SIZES_IN_R)
def test_class_sizes(name):
    assert list(map(len, classes(name, 500))) == SIZES_IN_R[name]


@pytest.mark.parametrize("make", datasets.MLBENCH.values())
def test_any_size_and_a_seed_repeats(make):
    for n_samples in range(12, 40):
        X, y = make(n_samples, random_state=1)
        assert len(X) == len(y) == n_samples
    assert_array_equal(X, make(39, random_state=1)[0])
    assert not np.array_equal(X, make(39, random_state=2)[0])
    with pytest.raises(ValueError, match="n_samples must be"):
        make(1)


def test_cassini():
    lower, upper, disc = classes("cassini")
    assert_fills(disc, [-0.6, -0.6], [0.6, 0.6])
    assert np.mean(np.linalg.norm(disc, axis=1) < 0.3) == pytest.approx(0.25, abs=0.02)
    assert_fills(upper, [-1.39, 0.585], [1.39, 1.905])
    assert_allclose(lower.mean(axis=0), -upper.mean(axis=0), atol=0.03)
    assert upper[np.abs(upper[:, 0]) < 0.02, 1].min() > 0.85


def test_cuboids():
    boxes = [([0, 0.75, 0.75], [1] * 3), ([0.75, 0, 0], [1, 0.25, 1]), ([0] * 3, [0.25, 1, 0.25])]
    for points, box in zip(classes("cuboids"), [*boxes, ([0.4] * 3, [0.6] * 3)], strict=True):
        assert_fills(points, *box)


def test_shapes():
    blob, box, triangle, wave = classes("shapes")
    assert_gaussian(blob, [-1, 1.5], 0.2)
    assert_fills(box, [-1.5, -2], [-0.5, 0])
    assert_fills((triangle[:, 0] - 1) / (2 - triangle[:, 1]), -1, 1)
    assert_fills(wave[:, 1] - np.cos(4 * wave[:, 0]) + wave[:, 0], -0.2, 0.2)


def test_smiley():
    left, right, nose, mouth = classes("smiley")
    assert_gaussian(left, [-0.8, 1], 0.1)
    assert_gaussian(right, [0.8, 1], 0.1)
    assert_fills(nose, [-0.2, 0], [0.2, 0.75])
    assert_gaussian(mouth[:, 1] - mouth[:, 0] ** 2, -1, 0.05)


def test_gaussian_problems():
    for points, mean in zip(classes("2dnormals"), [1, -1], strict=True):
        assert_gaussian(points, mean, 1)
    wide, narrow = classes("ringnorm", n_features=4)
    assert_gaussian(wide, 0, 2)
    assert_gaussian(narrow, 0.5, 1)
    paired, single = classes("threenorm", n_features=4)
    assert_allclose(np.cov(paired.T), np.eye(4) + 1, atol=0.07)
    assert_gaussian(single, [1, -1, 1, -1], 1)


def test_spirals_are_moved_at_right_angles():
    first, second = classes("spirals", noise=0)
    assert_allclose(first[[0, 5000, 10_000]], [[1 / 3, 0], [0, 1 / 2], [-2 / 3, 0]], atol=1e-12)
    assert_allclose(second, -first)
    moves, tangents = classes("spirals")[0] - first, np.gradient(first, axis=0)
    assert np.abs((moves * tangents).sum(axis=1) / np.linalg.norm(tangents, axis=1)).max() < 1e-4
    assert np.sqrt(np.square(moves).sum(axis=1).mean()) == pytest.approx(0.05, rel=0.03)
