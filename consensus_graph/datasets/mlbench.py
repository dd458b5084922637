"""Eight benchmark problems, with the distributions of R's mlbench (Leisch and Dimitriadou)."""

from collections.abc import Callable, Sequence

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.checks import check_count, check_positive
from ..support.seeds import Seed, as_generator

type Dataset = tuple[Floats, Ints]

_OVAL_FOCUS = 0.97


def make_cassini(n_samples: int = 500, *, random_state: Seed = None) -> Dataset:
    """Two banana-shaped classes with a disc between them, each uniform, in the ratio 2 : 2 : 1.

    Parameters
    ----------
    n_samples : int
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, 2) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.cassini` in the R package mlbench, 2021.

    Examples
    --------
    >>> X, y = make_cassini(random_state=0)
    >>> X.shape, np.bincount(y)
    ((500, 2), array([200, 200, 100]))
    """
    rng, (lower, upper, disc) = as_generator(random_state), _sizes(n_samples, [2, 2, 1])
    radius, angle = 0.6 * np.sqrt(rng.random(disc)), rng.uniform(0, 2 * np.pi, disc)
    return _stack(_banana(lower, rng) * [1, -1], _banana(upper, rng), radius[:, None] * _direction(angle))


def make_cuboids(n_samples: int = 500, *, random_state: Seed = None) -> Dataset:
    """Three bars along edges of the unit cube, and a small cube at its centre, in the ratio 2 : 2 : 2 : 1.

    Parameters
    ----------
    n_samples : int
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, 3) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.cuboids` in the R package mlbench, 2021.
    """
    rng, sizes = as_generator(random_state), _sizes(n_samples, [2, 2, 2, 1])
    lows = [(0, 0.75, 0.75), (0.75, 0, 0), (0, 0, 0), (0.4, 0.4, 0.4)]
    highs = [(1, 1, 1), (1, 0.25, 1), (0.25, 1, 0.25), (0.6, 0.6, 0.6)]
    boxes = zip(lows, highs, sizes, strict=True)
    return _stack(*(rng.uniform(low, high, (size, 3)) for low, high, size in boxes))


def make_shapes(n_samples: int = 500, *, random_state: Seed = None) -> Dataset:
    """A Gaussian, a rectangle, a triangle and a wave, of equal size.

    Parameters
    ----------
    n_samples : int
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, 2) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.shapes` in the R package mlbench, 2021.
    """
    rng, (blob, box, triangle, wave) = as_generator(random_state), _sizes(n_samples, [1, 1, 1, 1])
    height, along = rng.uniform(1, 2, triangle), rng.uniform(0.5, 2, wave)
    return _stack(
        rng.normal((-1, 1.5), 0.2, (blob, 2)),
        rng.uniform((-1.5, -2), (-0.5, 0), (box, 2)),
        np.column_stack([1 + (2 - height) * rng.uniform(-1, 1, triangle), height]),
        np.column_stack([along, np.cos(4 * along) - along + rng.uniform(-0.2, 0.2, wave)]),
    )


def make_smiley(n_samples: int = 500, *, random_state: Seed = None) -> Dataset:
    """Two Gaussian eyes, a trapezoid nose and a parabolic mouth, in the ratio 2 : 2 : 3 : 5.

    Parameters
    ----------
    n_samples : int
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, 2) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.smiley` in the R package mlbench, 2021.
    """
    rng, (left, right, nose, mouth) = as_generator(random_state), _sizes(n_samples, [2, 2, 3, 5])
    height, along = rng.uniform(0, 0.75, nose), rng.uniform(-1, 1, mouth)
    return _stack(
        rng.normal((-0.8, 1), 0.1, (left, 2)),
        rng.normal((0.8, 1), 0.1, (right, 2)),
        np.column_stack([(1 - height) * rng.uniform(-0.2, 0.2, nose), height]),
        np.column_stack([along, rng.normal(along**2 - 1, 0.05)]),
    )


def make_2dnormals(n_samples: int = 500, *, random_state: Seed = None) -> Dataset:
    """Two unit Gaussians at (1, 1) and (−1, −1). A coin decides each sample's class.

    Parameters
    ----------
    n_samples : int
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, 2) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.2dnormals` in the R package mlbench, 2021.
    """
    check_count("n_samples", n_samples, 2)
    rng = as_generator(random_state)
    classes = rng.integers(2, size=n_samples)
    return rng.normal(1 - 2 * classes[:, None], size=(n_samples, 2)), classes


def make_ringnorm(n_samples: int = 500, *, n_features: int = 2, random_state: Seed = None) -> Dataset:
    """Breiman's wide Gaussian around a narrow one, which is moved by 1/√d along every axis.

    Parameters
    ----------
    n_samples : int
    n_features : int
        The dimension d.
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, n_features) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.ringnorm` in the R package mlbench, 2021.
    """
    check_count("n_features", n_features)
    rng, (wide, narrow) = as_generator(random_state), _sizes(n_samples, [1, 1])
    return _stack(rng.normal(0, 2, (wide, n_features)), rng.normal(n_features**-0.5, 1, (narrow, n_features)))


def make_threenorm(n_samples: int = 500, *, n_features: int = 2, random_state: Seed = None) -> Dataset:
    """Breiman's unit Gaussians: one class at ±(a, a, …), and one at (a, −a, …), with a = 2/√d.

    Parameters
    ----------
    n_samples : int
    n_features : int
        The dimension d.
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, n_features) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.threenorm` in the R package mlbench, 2021.
    """
    check_count("n_features", n_features)
    rng, (paired, single) = as_generator(random_state), _sizes(n_samples, [1, 1])
    shift = 2 / np.sqrt(n_features)
    return _stack(
        rng.normal(rng.choice([-shift, shift], (paired, 1)), size=(paired, n_features)),
        rng.normal(np.resize([shift, -shift], n_features), size=(single, n_features)),
    )


def make_spirals(
    n_samples: int = 500, *, cycles: float = 1, noise: float = 0.05, random_state: Seed = None
) -> Dataset:
    """Two entangled spirals, of equal size.

    Parameters
    ----------
    n_samples : int
    cycles : float
        The number of turns.
    noise : float
        The standard deviation of Gaussian noise at right angles to the curve.
    random_state : int or Generator, optional

    Returns
    -------
    X : (n_samples, 2) array
    y : (n_samples,) array of int
        The classes, from 0.

    References
    ----------
    F. Leisch and E. Dimitriadou, `mlbench.spirals` in the R package mlbench, 2021.
    """
    check_positive("cycles", cycles)
    if noise != 0:
        check_positive("noise", noise)
    rng, (first, second) = as_generator(random_state), _sizes(n_samples, [1, 1])
    return _stack(_spiral(first, cycles, noise, rng), -_spiral(second, cycles, noise, rng))


MLBENCH: dict[str, Callable[..., Dataset]] = {
    "cassini": make_cassini,
    "cuboids": make_cuboids,
    "shapes": make_shapes,
    "smiley": make_smiley,
    "2dnormals": make_2dnormals,
    "ringnorm": make_ringnorm,
    "spirals": make_spirals,
    "threenorm": make_threenorm,
}


def _sizes(n_samples: int, shares: Sequence[int]) -> list[int]:
    check_count("n_samples", n_samples, sum(shares))
    sizes = [round(n_samples * share / sum(shares)) for share in shares[:-1]]
    if sum(sizes) == n_samples:
        sizes[-1] -= 1
    return [*sizes, n_samples - sum(sizes)]


def _stack(*classes: Floats) -> Dataset:
    return np.vstack(classes), np.repeat(np.arange(len(classes)), [len(points) for points in classes])


def _direction(angle: Floats) -> Floats:
    return np.column_stack([np.cos(angle), np.sin(angle)])


def _oval_height(x: Floats, size: float, focus: float) -> Floats:
    """The upper half of a Cassini oval, and 0 beyond its ends."""
    return np.sqrt(np.maximum(np.sqrt(size**4 + 4 * focus**2 * x**2) - focus**2 - x**2, 0))


def _banana(size: int, rng: np.random.Generator) -> Floats:
    """Uniform between the lower half of a waisted oval and the upper half of a round one, by rejection."""
    round_focus = np.sqrt((1 + _OVAL_FOCUS**2) / 3)
    points = np.empty((0, 2))
    while len(points) < size:
        trial = rng.uniform((-1.5, -0.6), (1.5, 0.9), (2 * size, 2))
        x, y = trial.T
        floor, roof = -_oval_height(x, 1, _OVAL_FOCUS), _oval_height(x, round_focus * np.sqrt(2), round_focus)
        points = np.vstack([points, trial[(floor < y) & (y < roof)]])
    return points[:size] + np.array([0, 1.1])


def _spiral(size: int, cycles: float, noise: float, rng: np.random.Generator) -> Floats:
    turns = np.arange(size) / size * cycles
    radius, outward = (2 * turns[:, None] + 1) / 3, _direction(2 * np.pi * turns)
    sideways = _direction(2 * np.pi * turns + np.pi / 2)
    normal = 2 * np.pi * radius * outward - 2 / 3 * sideways
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    return radius * outward + rng.normal(0, noise, (size, 1)) * normal
