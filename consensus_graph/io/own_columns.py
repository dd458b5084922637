"""The columns of `obs` that `tl.consensus` wrote, which are no members unless the user names them."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

# What marks an entry of `uns` as the record of a call.
MARK, WRITER = "written_by", "consensus_graph"


def is_record(entry: Any) -> bool:
    """Whether an entry of `uns` describes a consensus."""
    return isinstance(entry, Mapping) and str(entry.get(MARK)) == WRITER


def own_columns(obs: pd.DataFrame, uns: Mapping[str, Any], key: str) -> list[str]:
    """The columns that an earlier call wrote under `key`."""
    if is_record(uns.get(key)):
        return [name for name in uns[key]["obs_keys"] if name in obs]
    # Concatenating objects drops `uns`, and then only the names tell.
    if key not in obs or f"{key}_confidence" not in obs:
        return []
    form = re.compile(rf"{re.escape(key)}(_confidence|_level_\d+)?")
    return [name for name in obs if form.fullmatch(str(name))]


def all_own_columns(obs: pd.DataFrame, uns: Mapping[str, Any], key: str | None = None) -> set[str]:
    """The columns of every call that left a record or a level, and of one under `key` or the default key."""
    keys = {"consensus", key or "consensus", *(name for name, entry in uns.items() if is_record(entry))}
    keys.update(match[1] for name in obs if (match := re.fullmatch(r"(.+)_level_\d+", str(name))))
    return {name for each in keys for name in own_columns(obs, uns, each)}
