"""Ensembles from features."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse, stats
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import consensus_graph as cg
from consensus_graph.support import parallel

X, y = make_blobs(120, 6, centers=3, cluster_std=0.5, random_state=1)


def generate(data=X, base="kmeans", n_partitions=4, random_state=0, **options):
    return cg.generate_ensemble(data, base, n_partitions=n_partitions, random_state=random_state, **options)


def recorded(ensemble, key):
    return [record[key] for record in ensemble.provenance]


def accuracy(ensemble):
    return cg.metrics.against(y, ensemble, "adjusted_rand").min()


def ward(features, n_clusters):
    return np.array(list("abcdefgh"))[AgglomerativeClustering(n_clusters).fit_predict(features)]


BASES = ["kmeans", "cmeans", "landmark", KMeans(), GaussianMixture(), AgglomerativeClustering(), ward]


@pytest.mark.parametrize("base", [*BASES, make_pipeline(StandardScaler(), KMeans())], ids=lambda base: "")
def test_every_kind_of_base_with_all_sources_of_diversity(base):
    options = {"features": 5, "projection": "pca", "n_dimensions": 3, "subsample": 0.7, "bootstrap": True}
    ensemble = generate(base=base, n_clusters=3, **options)
    assert (ensemble.labels >= 0).all()
    assert accuracy(ensemble) == 1
    expected = {"n_clusters": 3, "n_rows": 84, "bootstrap": True, "projection": "pca", "n_dimensions": 3}
    assert expected.items() <= ensemble.provenance[0].items()


def test_bases_take_turns_and_get_only_their_own_parameters():
    bases = [KMeans(7), DBSCAN()]
    ensemble = generate(base=bases, n_partitions=6, parameters={"eps": [1.0, 2.0, 3.0]})
    assert list(ensemble.partition_names[:3]) == ["KMeans_0", "DBSCAN_1", "KMeans_2"]
    assert sorted(record["eps"] for record in ensemble.provenance[1::2]) == [1, 2, 3]
    assert [member.n_clusters for member in ensemble.partitions[::2]] == [7, 7, 7]
    for member in ensemble.partitions[1::2]:
        assert_array_equal(member.labels < 0, DBSCAN(member.provenance["eps"]).fit_predict(X) < 0)
    assert not hasattr(bases[0], "labels_")


def test_parameters_are_spread_evenly_or_drawn():
    assert sorted(recorded(generate(n_partitions=6, n_clusters=[2, 3, 5]), "n_clusters")) == [
        2,
        2,
        3,
        3,
        5,
        5,
    ]
    ensemble = generate(base="cmeans", parameters={"m": stats.uniform(1.2, 0.5)})
    assert len({m for m in recorded(ensemble, "m") if 1.2 <= m <= 1.7}) == 4


def test_a_fixed_seed_in_the_base_does_not_make_all_members_equal():
    assert generate(base=KMeans(9, random_state=0)).atoms.n_members == 4


def test_a_member_sees_the_rows_and_columns_on_record():
    seen = []

    def spy(features):
        seen.append(features.copy())
        features[:] = 0
        return np.zeros(len(features), int)

    before = X.copy()
    ensemble = generate(base=spy, features=0.5, subsample=0.8, unsampled="missing")
    for member, features in zip(ensemble.partitions, seen, strict=True):
        assert features.shape == (96, 3)
        assert_array_equal(features, X[member.labels >= 0][:, member.provenance["features"]])
    generate(base=spy)
    assert_array_equal(X, before)


def test_a_bootstrap_leaves_out_a_third():
    labels = generate(n_partitions=20, bootstrap=True, unsampled="missing").labels
    assert np.mean(labels < 0) == pytest.approx(1 / np.e, abs=0.03)


@pytest.mark.parametrize("projection", ["random", "pca", PCA(4)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.coo_array])
def test_projections_of_dense_and_sparse_features(projection, form):
    size = {"n_dimensions": 6} if isinstance(projection, str) else {}
    assert accuracy(generate(form(X), n_clusters=3, projection=projection, **size)) == 1


@pytest.mark.parametrize("base", ["kmeans", "cmeans", "landmark", "auto"])
def test_every_form_of_input_and_any_units(base):
    frame = pd.DataFrame(X, index=[f"s{row}" for row in range(len(X))]).astype("Float64")
    for data in (frame, sparse.csc_array(X), X.astype("f4"), X.tolist(), X + 1e10, X * 1e-30, X * 1e30):
        assert accuracy(generate(data, base, 2, n_clusters=3, subsample=0.9)) == 1
    assert generate(frame, base).sample_names.equals(frame.index)


@pytest.mark.parametrize("options", [{}, {"features": 0.8}])
def test_wide_sparse_features_are_reduced_for_the_default_members(options):
    wide = sparse.hstack([X, sparse.random_array((120, 300), density=0.02, rng=0)])
    ensemble = generate(wide, "auto", n_clusters=3, **options)
    assert recorded(ensemble, "n_dimensions") == [50] * 4
    assert accuracy(ensemble) == 1


@pytest.mark.parametrize("base", ["auto", "kmeans"])
def test_one_seed_gives_one_answer(base):
    labels = generate(base=base, n_clusters=6, subsample=0.8).labels
    assert_array_equal(labels, generate(base=base, n_clusters=6, subsample=0.8, n_jobs=2).labels)
    assert not np.array_equal(labels, generate(base=base, n_clusters=6, subsample=0.8, random_state=1).labels)


def fragile(features, n_clusters):
    return np.arange(len(features)) % (2 // (n_clusters - 2))


def test_a_failing_member_is_named_and_can_be_skipped():
    cause = r"'fragile_\d' \(n_clusters=2\) failed with ZeroDivisionError"
    with pytest.raises(cg.MemberError, match=cause):
        generate(base=fragile, n_clusters=[2, 3])
    with pytest.warns(cg.ConsensusWarning, match=f"Skipped 2 of 4 members. Member {cause}"):
        assert recorded(generate(base=fragile, n_clusters=[2, 3], on_error="skip"), "n_clusters") == [3, 3]
    with pytest.raises(cg.MemberError, match="All 4 members failed"):
        generate(base=fragile, n_clusters=2, on_error="skip")


def test_only_long_work_shows_progress(capsys, monkeypatch):
    generate(base=lambda features: y)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(parallel, "QUIET_SECONDS", 0)
    generate(progress=False)
    assert capsys.readouterr() == ("", "")
    generate()
    output = capsys.readouterr()
    assert output.out == ""
    assert "Members" in output.err


HOLED = pd.DataFrame({"a": [1.0, 2, 3], "b": [1.0, None, 3]}, index=list("xyz"))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (HOLED, {}, "NaN .* row 'y', column 'b'"),
        (HOLED.astype("Int64"), {}, "NaN .* row 'y', column 'b'"),
        (sparse.csr_array(HOLED.to_numpy()), {}, "NaN .* row 1, column 1"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), {}, "NaN .* row 1, column 0"),
        (np.array([[1, np.inf], [2, 3]]), {}, "infinity in row 0"),
        (HOLED.assign(b=["1", "tall", "3"]), {}, "Column 'b' .* text, such as 'tall'"),
        (HOLED.assign(b=pd.Categorical(list("uvu"))), {}, "Column 'b' .* text"),
        (HOLED.assign(b=pd.date_range("2020", periods=3)), {}, "Column 'b' .* text"),
        ([[1, "x"], [2, "y"]], {}, "Column 1 .* text, such as 'x'"),
        (X * 1e200, {}, "Rescale"),
        (X[:, 0], {}, "Reshape"),
        ("features.csv", {}, "read_features"),
        (np.tile(X[:2], (50, 1)), {"n_clusters": 3}, "2 distinct rows"),
        (sparse.csr_array(np.tile(X[:2], (50, 1))), {"n_clusters": 3}, "2 distinct rows"),
        (X, {"n_clusters": 5, "subsample": 4}, "4 samples that a member sees"),
        (X, {"n_clusters": 2.5}, "whole number"),
        (X, {"base": LogisticRegression()}, "LogisticRegression is not a clusterer"),
        (X, {"base": IsolationForest()}, "IsolationForest is not a clusterer"),
        (X, {"base": KMeans}, r"Pass an instance: KMeans\(\)"),
        (X, {"base": "k-means"}, "Did you mean 'kmeans'"),
        (X, {"base": "spectral"}, "partitions a network"),
        (X, {"base": []}, "empty"),
        (X, {"base": lambda features: [0, 1]}, "120 labels are needed"),
        (X, {"base": DBSCAN(), "n_clusters": 3}, r"No base \(DBSCAN\) has the parameter 'n_clusters'"),
        (X, {"subsample": 1.5}, "subsample must be"),
        (X, {"features": 7}, "count up to 6"),
        (X, {"n_dimensions": 2}, "needs projection"),
        (X, {"projection": "pca", "n_dimensions": 9}, "more than the 6 features"),
        (X, {"unsampled": "drop"}, "Unknown unsampled"),
    ],
)
def test_bad_input_names_the_cause(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        generate(data, **options)
