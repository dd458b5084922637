"""Finding the clusterings in `obs` that the user asked for."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..io.cells import listed
from ..io.own_columns import all_own_columns
from ..screening.coded import CodedTable
from ..screening.columns import Verdict, classify_columns
from ..screening.contents import Content, content
from ..screening.frames import mark_as_chosen

if TYPE_CHECKING:
    from anndata import AnnData


def member_columns(adata: AnnData, keys: list[Any], key_added: str | None) -> pd.DataFrame:
    """The columns that names and patterns pick, in the order of `obs`."""
    if not keys:
        raise ValueError("keys is empty. Name the clusterings in adata.obs, or leave it out to make them.")
    obs, own = adata.obs, all_own_columns(adata.obs, adata.uns, key_added)
    named = {key for key in keys if key in obs.columns}
    others = [name for name in obs if name not in own]
    picked = set(named)
    for pattern in (str(key) for key in keys if key not in named):
        if not (found := [name for name in others if fnmatchcase(str(name), pattern)]):
            known = f"The columns are {listed([*map(str, others)], 30)}." if others else "There are none."
            raise ValueError(
                f"No column of adata.obs matches {pattern!r}. {known} Leave out keys to make the members."
            )
        picked.update(found)
    if key_added in picked:
        raise ValueError(
            f"The consensus would be written over its own member {key_added!r}. Pass another key_added."
        )
    labels = obs[[name for name in obs if name in picked]]
    _refuse_metadata(labels, named, is_everything="*" in keys)
    mark_as_chosen(labels)
    return labels


def _refuse_metadata(labels: pd.DataFrame, named: set[Any], is_everything: bool) -> None:
    """A name vouches for its column and a pattern for all but measurements, but ``*`` vouches for nothing."""
    view = CodedTable.from_frame(labels)
    if is_everything:
        reasons = classify_columns(view).others
    else:
        reasons = {
            name: f"holds {Content.MEASUREMENTS.value}"
            for name, values in zip(view.names, view.values, strict=True)
            if len(values) and content(values, len(labels)) is Content.MEASUREMENTS
        }
    if refused := {name: reason for name, reason in reasons.items() if name not in named}:
        rest = [name for name in view.names if name not in refused]
        way_out = f"Pass keys={rest!r} to use the rest." if rest else "Leave out keys to make the members."
        raise ValueError(f"{Verdict(rest, refused).complaint} {way_out}")
