"""Hand each member its base, its parameters and its seed."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .bases import Base
from .members import Recipe
from .sampling import Sampling


class Dealt(list[Any]):
    """A parameter's values, one for each member of its base, in the order in which they are to have them."""


def deal_recipes(
    bases: list[Base],
    choices: list[dict[str, Any]],
    sampling: Sampling,
    seeds: list[int],
    rng: np.random.Generator,
) -> list[Recipe]:
    """The bases take turns."""
    recipes = {}
    for first, (base, options) in enumerate(zip(bases, choices, strict=True)):
        turns = range(first, len(seeds), len(bases))
        dealt = {name: deal(name, values, len(turns), rng) for name, values in options.items()}
        for turn, position in enumerate(turns):
            settings = {name: values[turn] for name, values in dealt.items()}
            recipes[position] = Recipe(f"{base.name}_{position}", base, settings, sampling, seeds[position])
    return [recipes[position] for position in range(len(seeds))]


def deal(name: str, values: Any, n_members: int, rng: np.random.Generator) -> list[Any]:
    """One value for each member: draws from a distribution, or an even spread over a list, shuffled."""
    if isinstance(values, Dealt):
        return values
    if hasattr(values, "rvs"):
        return values.rvs(size=n_members, random_state=rng).tolist()
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values] * n_members
    values = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if not values:
        raise ValueError(f"The parameter {name!r} has no values. Give it at least one.")
    return [values[int((turn + 0.5) * len(values) / n_members)] for turn in rng.permutation(n_members)]
