"""`cg.tl`, and AnnData objects where they do not belong."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import consensus_graph as cg
from tests.cells.samples import MEMBERS, cells

FEW = {"n_partitions": 4}


@pytest.fixture
def adata():
    return cells()


def accuracy(adata, key="consensus"):
    return cg.metrics.adjusted_rand(adata.obs[key], adata.obs["cell_type"])


def test_the_fields_hold_the_consensus_of_the_keys(adata):
    expected = cg.consensus(adata.obs[MEMBERS], 12, random_state=0)
    assert cg.tl.consensus(adata, keys="leiden_*", n_clusters=12) is None
    assert adata.obs["consensus"].cat.categories.tolist() == [str(k) for k in range(12)]
    assert adata.obs["consensus"].tolist() == expected.labels.astype(str).tolist()
    np.testing.assert_array_equal(adata.obs["consensus_confidence"], expected.confidence)
    assert adata.obs.filter(like="consensus_level").shape[1] == 3
    for count in expected.levels.index[1:4]:
        np.testing.assert_array_equal(
            adata.obs[f"consensus_level_{count}"].astype(int), expected.cut(count).labels
        )
    record = adata.uns["consensus"]
    assert record["params"] == {"keys": MEMBERS, "n_clusters": 12, "random_state": 0, "method": "auto"}
    pd.testing.assert_frame_equal(pd.DataFrame(record["levels"]), expected.levels.reset_index())


def test_no_cell_stays_alone_that_a_member_puts_with_others(adata):
    adata.obs[MEMBERS] = adata.obs[MEMBERS].astype(object)
    adata.obs.loc["c0", MEMBERS] = "outlier"
    adata.obs.loc["c1", MEMBERS[1:]] = "stray"
    plain = cg.consensus(adata.obs[MEMBERS], random_state=0).labels
    is_alone = np.bincount(plain)[plain] == 1
    assert is_alone[:2].all()
    cg.tl.consensus(adata, "leiden_*")
    labels = adata.obs["consensus"]
    assert labels.index[~labels.duplicated(keep=False)].tolist() == ["c0"]
    assert adata.obs["leiden_0.5"][labels == labels["c1"]].mode()[0] == adata.obs["leiden_0.5"]["c1"]
    assert cg.metrics.adjusted_rand(labels[~is_alone], plain[~is_alone]) == 1
    for _, level in adata.obs.filter(like="consensus_level").items():
        assert len(set(zip(level, labels, strict=True))) == max(level.nunique(), labels.nunique())


def test_cells_without_a_label_are_nan(adata):
    adata.obs.loc["c0", MEMBERS] = np.nan
    adata.obs["leiden_1"] = adata.obs["leiden_1"].cat.add_categories("-1").fillna("-1")
    cg.tl.consensus(adata, "leiden_*")
    fields = adata.obs.filter(like="consensus")
    assert fields.loc["c0"].isna().all()
    assert fields.drop("c0").notna().all(axis=None)


@pytest.mark.filterwarnings("ignore:.*[zZ]arr")
@pytest.mark.parametrize("form", ["h5ad", "zarr"])
def test_it_saves_and_a_later_call_replaces_its_fields(adata, tmp_path, form):
    options = {"method": cg.CSPA(), "partition_weight": dict.fromkeys(MEMBERS, 1), "missing": [-1, ""]}
    cg.tl.consensus(adata, MEMBERS, n_clusters=range(9, 14), random_state=np.random.default_rng(0), **options)
    cg.tl.consensus(adata, MEMBERS, key_added="leiden_all", random_state=None, n_levels=0)
    getattr(adata, f"write_{form}")(tmp_path / f"cells.{form}")
    again = getattr(anndata, f"read_{form}")(tmp_path / f"cells.{form}")
    assert again.obs["consensus"].tolist() == adata.obs["consensus"].tolist()
    assert list(again.uns["consensus"]["params"]["n_clusters"]) == [9, 10, 11, 12, 13]

    level = again.obs.filter(like="consensus_level").columns[0]
    again.uns.update(
        dict.fromkeys(["consensus_colors", f"{level}_colors", "dendrogram_consensus", "kept_colors"], 1)
    )
    again.obs["consensus_level_99"] = "the user's own"
    cg.tl.consensus(again, "leiden_*", n_clusters=4, n_levels=0)
    assert [*again.obs.filter(like="consensus")] == [
        "consensus",
        "consensus_confidence",
        "consensus_level_99",
    ]
    assert set(again.uns) == {"consensus", "leiden_all", "kept_colors"}
    assert again.uns["consensus"]["members"] == MEMBERS


@pytest.mark.parametrize("keeps_uns", [True, False])
def test_patterns_never_pick_an_earlier_consensus(adata, keeps_uns):
    adata.obs = adata.obs[MEMBERS].copy()
    for key in ("consensus", "leiden_all", "consensus"):
        cg.tl.consensus(adata, "*", key_added=key)
        assert adata.uns[key]["members"] == MEMBERS
        adata.uns = adata.uns if keeps_uns else {}
    assert cg.tl.fit(adata, ["leiden_*", "consensus"]).ensemble.n_partitions == 5


def test_copies_views_and_backed_objects(adata, tmp_path):
    before = adata.obs.copy()
    assert accuracy(cg.tl.consensus(adata, "leiden_*", copy=True)) > 0.9
    view = adata[:60]
    cg.tl.consensus(view, "leiden_*")
    assert (view.is_view, view.obs["consensus"].count(), "consensus" in view.uns) == (False, 60, True)
    pd.testing.assert_frame_equal(adata.obs, before)
    assert not adata.uns

    adata.X = sparse.csr_matrix(adata.obsm["X_pca"][:, :5])
    adata.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    cg.tl.consensus(backed, use_rep="X", n_clusters=6, **FEW)
    assert backed.isbacked
    assert backed.obs["consensus"].tolist() == [
        *cg.tl.fit(adata, use_rep="X", n_clusters=6, **FEW).labels.astype(str)
    ]
    for subject, copy in [(backed, True), (backed[:60], False)]:
        with pytest.raises(ValueError, match=r"adata.to_memory\(\)"):
            cg.tl.consensus(subject, "leiden_*", copy=copy)
    backed.file.close()


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_repeated_cell_names_go_by_position(adata):
    adata.obs_names = ["a", "b"] * 60
    for request in ({"keys": "leiden_*"}, FEW):
        cg.tl.consensus(adata, **request)
        assert accuracy(adata) > 0.9


def test_members_come_from_the_graph_or_else_the_components(adata):
    def source(**request):
        cg.tl.consensus(adata, n_clusters=12, **FEW, **request)
        assert accuracy(adata) == 1
        return {
            key: value
            for key, value in adata.uns["consensus"]["params"].items()
            if key in ("obsp", "use_rep")
        }

    assert source() == {"obsp": "connectivities"}
    adata.obsp["other_connectivities"] = sparse.triu(adata.obsp.pop("connectivities"), format="csr")
    adata.uns["other"] = {"connectivities_key": "other_connectivities"}
    assert source(neighbors_key="other") == {"obsp": "other_connectivities"}
    assert source() == {"use_rep": "X_pca"}
    adata.obsm["X_scVI"] = adata.obsm.pop("X_pca")
    with pytest.raises(ValueError, match=r"raw counts.*obsp='other_connectivities'.*use_rep='X_scVI'"):
        source()
    assert source(use_rep="X_scVI") == {"use_rep": "X_scVI"}


@pytest.mark.parametrize("method", ["auto", "mixture", "hgpa"])
def test_cells_without_neighbours_change_nothing_for_the_others(adata, method):
    is_joined = adata.obs["cell_type"] != "type 0"
    request = {"method": method, "n_clusters": 11, **FEW}
    expected = cg.tl.fit(adata[is_joined], **request).to_frame()
    with pytest.warns(cg.ConsensusWarning, match="1 of the cells have no neighbour"):
        found = cg.tl.fit(adata[is_joined | (adata.obs_names == "c24")], **request).to_frame()
    assert found.loc["c24", "label"] == -1
    pd.testing.assert_frame_equal(found.drop("c24"), expected)


def test_any_result_is_stored_by_name(adata):
    result = cg.consensus(adata.obs[MEMBERS].iloc[:9:-1], 12, random_state=0)
    cg.tl.annotate(adata, result, key_added="mine")
    assert adata.obs["mine"].iloc[:10].isna().all()
    assert adata.obs["mine"].iloc[:9:-1].astype(int).tolist() == result.labels.tolist()


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"keys": "louvain_*"}, "matches 'louvain_.*'leiden_0.5'"),
        ({"keys": []}, "keys is empty"),
        (
            {"keys": "*"},
            r"'cell_type' is named like.*keys=\['leiden_0.5', 'leiden_1', 'leiden_2', 'leiden_3'\]",
        ),
        ({"keys": ["leiden_*", "p*"]}, "'percent_mito' holds measurements"),
        ({"keys": "leiden_*", "key_added": "leiden_1"}, "over its own member"),
        ({"keys": "leiden_*", "use_rep": "X_pca"}, "Pass only one"),
        ({"key_added": "a/b"}, "could not be saved"),
        ({"key_added": "pca"}, "would be lost"),
        ({"use_rep": "pca"}, "Choose from 'X_pca'"),
        ({"obsp": "distances"}, "Pass obsp='connectivities'"),
        ({"neighbors_key": "other"}, "Choose from 'neighbors'"),
        ({"n_levels": -1}, "n_levels"),
    ],
)
def test_a_bad_request_changes_nothing(adata, request_, message):
    adata.uns["pca"], adata.obsp["distances"] = {}, adata.obsp["connectivities"]
    before = adata.obs.copy()
    with pytest.raises(ValueError, match=message):
        cg.tl.consensus(adata, **request_)
    pd.testing.assert_frame_equal(adata.obs, before)
    assert list(adata.uns) == ["pca"]


@pytest.mark.timeout(30)
@pytest.mark.parametrize(
    "call",
    [
        *(
            kind().fit
            for kind in (cg.ConsensusClustering, cg.BaggedClustering, cg.FuzzyCMeans, cg.LandmarkSpectral)
        ),
        *(cg.generate_ensemble, cg.select_k, cg.consensus, cg.compare, cg.coassociation_graph),
        *(cg.Hypergraph.from_labels, cg.Hypergraph.from_partitions),
        lambda adata: cg.consensus([adata, adata]),
        lambda adata: cg.stability(cg.ConsensusClustering(), adata),
        lambda adata: cg.compare(adata.obs[MEMBERS], 3, truth=adata),
        lambda adata: cg.FuzzyCMeans().fit(adata.X).predict(adata),
    ],
)
def test_an_object_is_refused_where_a_table_belongs(adata, call):
    with pytest.raises(TypeError, match=r"AnnData object.*adata\.obs"):
        call(adata)
