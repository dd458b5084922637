"""An ``.h5ad`` file as a table: `obs` for labels, and an entry of `obsm` for features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from ..support.advice import option
from . import h5ad
from .cells import Sheet, as_text, listed, typed_column
from .options import ReadOptions, refuse_unused


class Embeddings(NamedTuple):
    """The arguments of `read_table` that name an entry of `obsm`."""

    use_rep: str | None
    embedding: str | bool

    def refuse_idle(self, features: bool) -> None:
        """Refuse the one that is for the other kind of table."""
        if self.use_rep is not None and not features:
            raise ValueError(
                option("use_rep") + " names features, so it has no effect on labels. Leave it out."
            )
        if self.embedding and features:
            raise ValueError(
                option("embedding")
                + " is read beside labels. Name the features with "
                + option("use_rep")
                + "."
            )

    def refuse_unused(self, used: set[str]) -> None:
        """Refuse a name if no source has an `obsm`."""
        for name, key in self._asdict().items():
            if isinstance(key, str) and "obsm" not in used:
                raise ValueError(
                    option(name) + " is only for .h5ad files, so it would have no effect. Leave it out."
                )


@dataclass(frozen=True, kw_only=True)
class ObsSheet(Sheet):
    """With `obs` in its own types, and the coordinates to draw if any were asked for and found."""

    obs: pd.DataFrame
    own: set[str]  # the columns that hold an earlier consensus
    coordinates: pd.DataFrame | None


def obs_sheet(
    stream: IO[bytes], options: ReadOptions, wanted: Embeddings, *, features: bool, alone: bool
) -> ObsSheet:
    """Read the table. Its layout leaves no doubt, so nothing is guessed."""
    _refuse_layouts(options, alone)
    keys: Sequence[str]
    if features:
        argument, keys = "use_rep", h5ad.TO_CLUSTER if wanted.use_rep is None else (wanted.use_rep,)
    elif isinstance(wanted.embedding, str):
        argument, keys = "embedding", (wanted.embedding, f"X_{wanted.embedding}")
    else:
        argument, keys = "", h5ad.TO_DRAW if wanted.embedding else ()
    obs, own, entries, entry = h5ad.read_h5ad(stream, keys)
    if argument and entry is None:
        raise h5ad.missing_entry(argument, next(iter(keys)), entries)
    if not len(obs):
        raise ValueError("There is no table in it: it has no cells.")
    ids, layout = _ids(obs, options)
    table = obs.drop(columns=options.get("id_column") or [])
    if features and entry is not None:
        columns = [*entry.items(), *table.loc[:, table.columns == options.get("truth")].items()]
    elif not (columns := [*table.items()]):
        raise ValueError("Its obs has no columns, so there is nothing to combine. Cluster the cells first.")
    origin = f"obsm[{entry.columns.name!r}]" if features and entry is not None else "obs"
    return ObsSheet(
        [as_text(name) for name, _ in columns],
        [typed_column(column) for _, column in columns],
        np.arange(len(obs)) + 1,
        "row",
        [origin, layout],
        ids,
        obs=obs,
        own=own,
        coordinates=None if features else entry,
    )


def _refuse_layouts(options: ReadOptions, alone: bool) -> None:
    is_given = {
        "transpose": options.get("transpose"),
        "long": options.get("long"),
        "header": options.get("header") is False or (alone and options.get("header")),
    }
    for name in filter(is_given.get, is_given):
        given = option(name) if name == "long" else option(name, options.get(name))
        raise ValueError(
            "An .h5ad file always has named columns and a row for each cell. Leave out " + given + "."
        )
    if alone:
        refuse_unused(options, {"id_column"})


def _ids(obs: pd.DataFrame, options: ReadOptions) -> tuple[pd.Index | None, str]:
    if (column := options.get("id_column")) is False:
        return None, "no ids"
    if column is not None and column not in obs:
        raise ValueError(f"Its obs has no column {column!r}. The columns are {listed([*obs])}.")
    values = obs.index if column is None else obs[column]
    ids, origin = pd.Index(map(as_text, values.tolist()), name="id"), repr(column) if column else "obs_names"
    if ids.has_duplicates:
        raise ValueError(
            f"Several cells have the id {ids[ids.duplicated()][0]!r} in {origin}. Pass "
            + option("id_column", False)
            + " to number the cells, or call adata.obs_names_make_unique() and save the file again."
        )
    return ids, f"ids from {origin}"
