"""The cells' annotations and embeddings in an ``.h5ad`` file. Its matrices stay on the disk."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd

from ..support.advice import option
from ..support.checks import require_module
from .cells import listed
from .own_columns import MARK, all_own_columns

SIGNATURE = b"\x89HDF\r\n\x1a\n"
# What is taken from `obsm` unless an entry is named.
TO_CLUSTER = ("X_pca",)
TO_DRAW = ("X_umap", "spatial", "X_spatial", "X_tsne")


class H5adContents(NamedTuple):
    """`obs`, its columns that hold a consensus, the names in `obsm`, and one entry from there."""

    obs: pd.DataFrame
    own: set[str]
    entries: list[str]
    entry: pd.DataFrame | None


def read_h5ad(stream: IO[bytes], wanted: Sequence[str]) -> H5adContents:
    """Read `obs`, and the first of the `wanted` entries that `obsm` has."""
    anndata = require_module("anndata", "Reading an .h5ad file", "anndata")
    import h5py

    with _as_one_error(), h5py.File(stream, "r") as file:
        if "obs" not in file:
            raise ValueError(f"it is an HDF5 file with {listed([*file]) or 'nothing'} and no 'obs'")
        is_old = isinstance(file["obs"], h5py.Dataset)
        obs, obsm = _read_old(file) if is_old else (anndata.io.read_elem(file["obs"]), file.get("obsm", {}))
        if not isinstance(obs, pd.DataFrame):
            raise ValueError("its 'obs' is no table")
        groups = {name: each for name, each in file.get("uns", {}).items() if isinstance(each, h5py.Group)}
        records = {name: anndata.io.read_elem(each) for name, each in groups.items() if MARK in each}
        own = all_own_columns(obs, records)
        names, key = list(obsm), next((key for key in wanted if key in obsm), None)
        if key is None:
            return H5adContents(obs, own, names, None)
        values = obsm[key] if is_old else anndata.io.read_elem(obsm[key])
    return H5adContents(obs, own, names, _as_frame(values, key, obs.index))


def missing_entry(argument: str, key: str, names: list[str]) -> ValueError:
    """The error for an entry that is not in `obsm`."""
    if names:
        return ValueError(
            f"Its obsm has no {key!r}. Name one of {listed(names, 30)} with " + option(argument) + "."
        )
    return ValueError(
        f"Its obsm has no {key!r}, nor any other embedding. With scanpy, normalise the counts, run "
        f"{'sc.pp.pca' if argument == 'use_rep' else 'sc.tl.umap'} and save the file again."
    )


def _read_old(file: Any) -> tuple[pd.DataFrame, Mapping[str, Any]]:
    """Before anndata 0.7, categories were in `uns`. Only `read_h5ad` knows that, so it gets an excerpt."""
    import anndata
    import h5py

    categories = [f"uns/{name}" for name in file.get("uns", ()) if name.endswith("_categories")]
    with h5py.File(excerpt := io.BytesIO(), "w") as small:
        for name in ["obs", "var", "obsm", *categories]:
            if name in file:
                file.copy(name, small, name)
    cells = anndata.read_h5ad(excerpt)  # type: ignore[arg-type]
    return cells.obs, dict(cells.obsm)


def _as_frame(values: Any, key: str, cells: pd.Index) -> pd.DataFrame:
    from scipy import sparse

    if sparse.issparse(values) or np.ndim(values) not in (1, 2) or len(values) != len(cells):
        raise ValueError(f"Its obsm[{key!r}] is no dense table with a row for each cell. Name another entry.")
    if isinstance(values, pd.DataFrame):
        return values.rename_axis(columns=key)
    frame = pd.DataFrame(values, cells)
    return frame.set_axis(pd.Index([f"{key}_{number + 1}" for number in frame], name=key), axis=1)


@contextmanager
def _as_one_error() -> Iterator[None]:
    """anndata and h5py raise many kinds of error, and warn of things that they go on to handle."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(
            f"It cannot be read as an .h5ad file: {str(error).rstrip('.')}. "
            "Load it with scanpy, and save it with adata.write_h5ad."
        ) from None
