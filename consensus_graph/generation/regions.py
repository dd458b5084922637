"""The default members of a network, in which a large random region does not set the scale for the rest."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..graphs import WeightedGraph
from ..graphs.agreement import at_rows, only_edges
from ..graphs.leiden import leiden
from ..support.arrays import Ints, frozen, ratio
from ..support.checks import check_count, warn
from .bases import Base, Labelling
from .blocks import Blocks
from .chance import EVIDENT
from .scale import Scale, find_scale, with_at_least
from .trials import CLEAR, MARGIN, ScaleSearch, Trial, merits

# A region with this share of the weight outvotes the rest.
_DOMINANT = 2 / 3


class Region(NamedTuple):
    """Some nodes that are divided as a network of their own."""

    nodes: Ints
    scale: Scale
    search: ScaleSearch


@dataclass(frozen=True, eq=False)
class RegionalLeiden(Base):
    """Runs of Leiden with a resolution for each region: a number if there is one region, or else a tuple."""

    scales: list[tuple[Ints, Scale]]
    is_compiled = True

    @property
    def parameters(self) -> Collection[str]:
        return ["resolution", "n_iterations"]

    @property
    def resolutions(self) -> list[float | tuple[float, ...]]:
        """The setting of each member."""
        rows = zip(*(scale.resolutions.tolist() for _, scale in self.scales), strict=True)
        return [row if len(row) > 1 else row[0] for row in rows]

    def fit(self, data: WeightedGraph, settings: Mapping[str, Any], rng: np.random.Generator) -> Labelling:
        options, labels = dict(settings), np.full(data.n_vertices, -1)
        resolutions = np.atleast_1d(options.pop("resolution"))
        check_count("n_iterations", options.get("n_iterations", 1))
        for (nodes, scale), resolution in zip(self.scales, resolutions, strict=True):
            labels[nodes] = labels.max() + 1 + scale.member(resolution, rng, **options)
        return Labelling(labels)


def default_base(
    adjacency: sparse.csr_array, n_members: int, n_wanted: int, rng: np.random.Generator, n_jobs: int | None
) -> RegionalLeiden:
    """The base for a network without loops, whose members have at least `n_wanted` communities."""
    search = ScaleSearch(adjacency, rng, n_jobs)
    regions = _regions(np.arange(adjacency.shape[0]), search, n_members)
    if adjacency.nnz and not _divide(regions) and not _falls_apart(search):
        warn(
            "The network has no communities: it divides no better than a random network with the same "
            "degrees. The clusters are its connected components."
        )
    if n_wanted > 1:
        # The region that has communities, or else the most edges, makes up any shortfall.
        *others, last = sorted(regions, key=lambda each: (each.scale.divides, each.search.adjacency.nnz))
        n_wanted -= sum(each.scale.member(each.scale.resolutions[0], rng).max() + 1 for each in others)
        regions = [*others, last._replace(scale=with_at_least(n_wanted, last.scale, last.search))]
    return RegionalLeiden("leiden", [(region.nodes, region.scale) for region in regions])


def _regions(nodes: Ints, search: ScaleSearch, n_members: int) -> list[Region]:
    """Set diffuse groups apart if they are nearly everything, or if they are random and the rest is not."""
    for groups in _coarse_partitions(search):
        if not (is_apart := _diffuse(search, groups.labels)).any():
            continue
        is_nearly_all = groups.modularity < EVIDENT
        rest = _regions(nodes[~is_apart], search.among(~is_apart), n_members)
        if is_nearly_all or _divide(rest):
            apart = _regions(nodes[is_apart], search.among(is_apart), n_members)
            if is_nearly_all or not _divide(apart):
                return apart + rest
        break
    return [Region(nodes, find_scale(search, n_members), search)]


def _coarse_partitions(search: ScaleSearch) -> Iterator[Blocks]:
    """The groups that few edges or none join, and then the best communities if one of them is dominant."""
    if not search.adjacency.nnz:
        return
    yield search.blocks(search.coarse.labels) if search.coarse.is_clear else search.components
    best = search.trials[merits(search.trials).argmax()]
    if best.is_clear and best is not search.coarse:
        volume = np.bincount(best.labels, search.links.size)
        if volume.max() > _DOMINANT * volume.sum():
            yield search.blocks(best.labels)


def _diffuse(search: ScaleSearch, groups: Ints) -> np.ndarray:
    """The nodes of groups with no clear communities inside, if they are dominant or others have some."""
    if not groups.any():
        return np.zeros(len(groups), bool)
    adjacency = search.adjacency
    is_inside = at_rows(adjacency, groups) == groups[adjacency.indices]
    inside = replace(search, adjacency=only_edges(adjacency, is_inside))
    home, volume = inside.components.labels, inside.components.between.size
    # With these sizes, one run has the resolution 1 in every group.
    links = inside.links._replace(size=frozen(ratio(inside.links.size, np.sqrt(volume)[home])))
    trial = Trial.of(leiden(links, 1.0, search.rng, 1), 1.0, inside.components)
    surplus = trial.fit - CLEAR * trial.cost
    return ((surplus < -MARGIN) & ((volume > _DOMINANT * volume.sum()) | (surplus.max() > MARGIN)))[home]


def _divide(regions: list[Region]) -> bool:
    return any(region.scale.divides for region in regions)


def _falls_apart(search: ScaleSearch) -> bool:
    """Whether the groups that few edges or none join are communities themselves."""
    return search.coarse.is_clear or (
        search.components.modularity >= EVIDENT and search.against_chance(1.0).is_modular
    )
