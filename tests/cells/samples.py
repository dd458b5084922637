"""A small AnnData object that the tests share."""

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from tests.export.samples import noisy

MEMBERS = ["leiden_0.5", "leiden_1", "leiden_2", "leiden_3"]


def cells(n_cells=120, n_types=12):
    """Cell types that the columns, the graph and the principal components all show."""
    rng, truth = np.random.default_rng(0), np.arange(n_cells) % n_types
    labels = noisy(n_cells, 4, n_types, noise=0.05)
    labels[:, 0] //= 3
    names = pd.Index([f"c{number}" for number in range(n_cells)], dtype=object)
    obs = pd.DataFrame(labels.astype(str), names, MEMBERS).astype("category")
    obs["cell_type"] = pd.Categorical([f"type {each}" for each in truth])
    obs["percent_mito"] = rng.random(n_cells)
    components = 20 * np.eye(n_types)[truth] + rng.normal(size=(n_cells, n_types))
    return anndata.AnnData(
        rng.poisson(1, (n_cells, 5)).astype("f4"),
        obs,
        obsm={"X_pca": components, "X_umap": components[:, :2].copy()},
        obsp={"connectivities": sparse.csr_matrix((truth[:, None] == truth) - np.eye(n_cells))},
    )
