"""Turn any `random_state` into a generator, leaving global random state alone."""

import inspect
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from .advice import option

type Seed = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None


def as_generator(random_state: Seed) -> np.random.Generator:
    """A generator for an integer, a `Generator`, a `RandomState` or None (fresh entropy)."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    is_seed = isinstance(random_state, Integral) and random_state >= 0
    if is_seed or random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    raise ValueError(
        option("random_state", random_state) + " is no seed. Pass an integer from 0, a Generator or None."
    )


def draw_seed(rng: np.random.Generator) -> int:
    """A plain integer that any library accepts as a seed."""
    return int(rng.integers(1, 2**31 - 1))


def detached_generator(random_state: Seed) -> np.random.Generator:
    """A generator that does not replay the seed's own stream.

    Simulated data often comes from the same seed, and rows sampled with the very numbers that
    drew their classes would all be of one class.
    """
    return np.random.default_rng(as_generator(random_state).integers(2**63, size=2))


def call_seeded(function: Callable[..., Any], *args: Any, rng: np.random.Generator) -> Any:
    """Call a user's function, with an integer `random_state` if it has that parameter."""
    if "random_state" in inspect.signature(function).parameters:
        return function(*args, random_state=draw_seed(rng))
    return function(*args)
