"""scanpy accepts what `tl.consensus` writes. It is slow to import, so these tests are few."""

import numpy as np
from matplotlib.figure import Figure

import consensus_graph as cg


def test_markers_and_umap_before_and_after_a_second_call():
    import scanpy as sc

    adata = sc.datasets.pbmc68k_reduced()
    cg.tl.consensus(adata, n_partitions=5)
    assert cg.metrics.adjusted_rand(adata.obs["consensus"], adata.obs["louvain"]) > 0.6
    sc.pl.umap(adata, color="consensus", ax=Figure().subplots(), show=False)

    adata.obs["first"] = adata.obs["consensus"].copy()
    adata.obs.loc[adata.obs_names[:3], ["first", "louvain"]] = np.nan
    cg.tl.consensus(adata, ["first", "louvain"], n_clusters=6)
    ax = sc.pl.umap(adata, color="consensus", ax=Figure().subplots(), show=False)
    assert [text.get_text() for text in ax.get_legend().texts] == [*"012345", "NA"]
    assert len(adata.uns["consensus_colors"]) == 6

    sc.tl.rank_genes_groups(adata, "consensus", method="t-test")
    of_b_cells = adata.obs["consensus"][adata.obs["bulk_labels"] == "CD19+ B"].mode()[0]
    assert "CD79A" in adata.uns["rank_genes_groups"]["names"][of_b_cells][:10]
