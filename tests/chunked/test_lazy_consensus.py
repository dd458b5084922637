"""`consensus` on Dask collections, against the in-memory path and against counts made by hand."""

from functools import partial

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

import consensus_graph as cg
from consensus_graph.chunked import counting
from consensus_graph.chunked.request import CHUNKED_METHODS
from consensus_graph.methods import Solution
from consensus_graph.plot import tables
from tests.planted import kmeans_runs, noisy_copies, with_gaps

N = 20_000
NOISY = noisy_copies(N, 12, 5, noise=0.3)[0]
RUNS = kmeans_runs(N, 12, 5)[0]
UNEVEN = ((0, 1, 7000, 0, 2999, 10_000, 0), 12)


def chunked(labels, chunks=(7000, -1)):
    return da.from_array(labels, chunks=chunks)


def as_text(labels):
    frame = pd.DataFrame(labels).add_prefix("run").map(lambda code: None if code < 0 else f"c{code}")
    return frame.set_axis(pd.Index([f"s{row:05}" for row in range(len(frame))], name="cell"))


def assert_same_findings(lazy, result):
    assert_array_equal(lazy.labels.compute(), result.labels)
    assert_allclose(lazy.confidence.compute(), result.confidence, atol=1e-9)
    assert_frame_equal(lazy.clusters, result.clusters)
    assert_frame_equal(lazy.composition, result.composition)
    assert_series_equal(lazy.agreement, result.agreement, check_index_type=False)
    assert lazy.anmi == pytest.approx(result.anmi)


def recounted(lazy, labels, **options):
    """The ordinary result that has the lazy labels, so that all its figures are counted in memory."""
    ensemble = cg.Hypergraph.from_labels(labels, **options)
    return cg.ConsensusResult(ensemble, cg.Auto(), Solution(lazy.labels.compute()[ensemble.atoms.sample]))


@pytest.mark.parametrize("k", [None, 3, range(6, 9)])
def test_a_table_that_fits_the_summary_gives_the_in_memory_result(k):
    labels = with_gaps(RUNS[:4000], 0.1)
    labels[5] = -1
    lazy, result = (cg.consensus(each, k, random_state=1) for each in (chunked(labels, 999), labels))
    assert_same_findings(lazy, result)
    assert_frame_equal(lazy.levels, result.levels)
    assert_same_findings(lazy.cut(9), result.cut(9))
    assert repr(lazy) == repr(result).replace("Consensus", "Lazy")


def test_few_distinct_rows_are_all_found_however_rare(small_subset):
    labels = noisy_copies(N, 6, 4, noise=0.003)[0]
    lazy = cg.consensus(chunked(labels), random_state=0)
    assert_same_findings(lazy, cg.consensus(labels, random_state=0))


@pytest.mark.parametrize("labels", [NOISY, RUNS, with_gaps(NOISY, 0.3)], ids=["noisy", "runs", "gaps"])
def test_all_figures_are_exact_though_most_rows_are_not_in_the_summary(small_subset, labels):
    lazy = cg.consensus(chunked(labels), random_state=0)
    assert not lazy._fit.subset.is_complete
    assert_same_findings(lazy, recounted(lazy, labels))
    assert cg.metrics.adjusted_rand(lazy.labels.compute(), cg.consensus(labels, random_state=0).labels) > 0.98
    assert (lazy.overlap != recounted(lazy, labels).overlap).nnz == 0

    coarser = None
    for k in sorted({2, 12, *lazy.levels.index[:3]}):
        level, counted = lazy.cut(k), recounted(lazy.cut(k), labels)
        assert_same_findings(level, counted)
        assert level.n_clusters == k
        assert level.clusters["size"].is_monotonic_decreasing
        if k in lazy.levels.index:
            assert lazy.levels.loc[k].to_dict() == pytest.approx(counted._outline())
        assert coarser is None or len(set(zip(coarser, counted.labels, strict=True))) == k
        coarser = counted.labels


def test_neither_chunks_nor_workers_nor_the_form_change_the_answer(small_subset):
    labels = with_gaps(NOISY, 0.1)
    expected = cg.consensus(chunked(labels, -1), random_state=3)
    whole = chunked(labels)
    forms = [
        chunked(labels, UNEVEN),
        chunked(labels, (3000, 5)),
        whole[whole[:, 0] > -5],
        chunked(np.where(labels < 0, np.nan, labels)),
        chunked(labels.astype(str)),
        chunked(np.ma.masked_less(labels, 0)),
        chunked(np.where(labels < 0, -1, labels.astype(np.int64) + 2**60)),
        dd.from_pandas(as_text(labels), npartitions=3),
        dd.from_pandas(as_text(labels).astype("category"), npartitions=2),
        dict(enumerate(whole.T)),
        dict(dd.from_pandas(as_text(labels), npartitions=2).items()),
    ]
    for n_jobs, form in enumerate(forms):
        result = cg.consensus(form, random_state=3, n_jobs=1 + n_jobs % 2)
        assert_array_equal(result.labels.compute(), expected.labels.compute())
        assert_allclose(result.confidence.compute(), expected.confidence.compute(), atol=1e-9)


@pytest.mark.parametrize("labels", [NOISY, RUNS], ids=["noisy", "runs"])
@pytest.mark.parametrize("n_clusters", [None, 6])
@pytest.mark.filterwarnings("ignore:.*went to tiny groups")
def test_ten_unanimous_samples_in_one_chunk_stay_a_cluster(small_subset, labels, n_clusters):
    labels = labels.copy()
    labels[15_000:15_010] = 99
    found = cg.consensus(chunked(labels), n_clusters, random_state=0).labels.compute()
    assert_array_equal(np.flatnonzero(found == found[15_000]), np.arange(15_000, 15_010))


def test_a_majority_partition_is_the_answer(small_subset):
    lazy = cg.consensus(chunked(NOISY), partition_weight=[12] + [1] * 11, random_state=0)
    assert cg.metrics.adjusted_rand(lazy.labels.compute(), NOISY[:, 0]) == 1


def test_unrelated_members_are_left_out_and_rows_that_only_they_label_are_placed(small_subset):
    labels = np.hstack([np.random.default_rng(0).integers(9, size=(N, 3)), NOISY]).astype(np.int16)
    labels[::50, 3:] = -1
    lazy, kept = cg.consensus(chunked(labels), random_state=0), labels[:, 3] >= 0
    assert_same_findings(lazy, recounted(lazy, labels))
    assert cg.metrics.adjusted_rand(lazy.labels.compute()[kept], cg.consensus(NOISY, 5).labels[kept]) > 0.98


def test_members_that_share_nothing_are_told_so(small_subset):
    with pytest.warns(cg.ConsensusWarning, match="share no structure"):
        cg.consensus(chunked(np.random.default_rng(0).integers(6, size=(N, 8))), random_state=0)


def test_a_weightless_partition_has_no_say_but_an_agreement(small_subset):
    labels, weight = np.hstack([RUNS[:, :1], NOISY]), [0] + [1] * 12
    lazy = cg.consensus(chunked(labels), partition_weight=weight, random_state=0)
    assert_array_equal(lazy.labels.compute(), cg.consensus(chunked(NOISY), random_state=0).labels.compute())
    assert_allclose(lazy.agreement, cg.metrics.against(lazy.labels.compute(), labels))


def test_partitions_that_differ_only_outside_the_summary_are_counted_apart(small_subset):
    labels = np.hstack([NOISY, NOISY[:, :1]])
    labels[12_345, -1] = (labels[12_345, -1] + 1) % 5
    lazy = cg.consensus(chunked(labels), random_state=0)
    assert lazy._fit.subset.ensemble.atoms.n_members == 12
    assert_allclose(lazy.agreement, cg.metrics.against(lazy.labels.compute(), labels), rtol=1e-10)


def test_results_are_lazy_and_shaped_like_the_input():
    result = cg.consensus(chunked(NOISY, UNEVEN), random_state=0)
    assert result.labels.chunks == result.confidence.chunks == UNEVEN[:1]
    assert_frame_equal(
        result.to_frame().compute(), cg.consensus(NOISY, random_state=0).to_frame(), check_index_type=False
    )

    frame = as_text(NOISY[:900])
    with dask.config.set({"dataframe.convert-string": False}):
        table = dd.from_pandas(frame, npartitions=4)
        table = table.map_partitions(lambda part: part[part.index >= "s00300"])
        result = cg.consensus(table, random_state=0)
        assert result.labels.divisions == table.divisions
        assert_frame_equal(result.to_frame().compute(), cg.consensus(frame[300:], random_state=0).to_frame())
        assert table.assign(consensus=result.labels).compute()["consensus"].notna().all()


def test_predict_gives_the_rows_of_the_table_their_labels(small_subset):
    frame = as_text(with_gaps(NOISY, 0.1))
    table = dd.from_pandas(frame, npartitions=2)
    result = cg.consensus(table, random_state=0)
    expected = result.labels.compute()
    assert_array_equal(result.predict(frame[frame.columns[::-1]]), expected)
    assert_series_equal(result.predict(table).compute(), expected)
    assert result.predict({"run0": "unheard of"}).tolist() == [-1]

    fitted = cg.consensus(NOISY[:500], random_state=0)
    assert_array_equal(fitted.predict(chunked(NOISY, UNEVEN)).compute(), fitted.predict(NOISY))


@pytest.mark.parametrize("method", ["hbgf", "mcla", "voting", "mixture", ["cspa", "lwgp"]], ids=str)
def test_named_methods_agree_with_their_in_memory_answer(small_subset, method):
    lazy, result = (cg.consensus(each, 5, method=method, random_state=0) for each in (chunked(NOISY), NOISY))
    assert cg.metrics.adjusted_rand(lazy.labels.compute(), result.labels) > 0.98


def never_read():
    def fail(block):
        raise AssertionError("The table was read.")

    return chunked(NOISY).map_blocks(fail, meta=NOISY[:0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"method": name}, f"'{name}' cannot work chunk")
            for name in cg.METHODS
            if name not in CHUNKED_METHODS
        ),
        ({"method": lambda ensemble, k: None}, "'<lambda>' cannot work chunk"),
        ({"method": "cspa", "partitioner": lambda graph, k: None}, "partitioner '<lambda>' cannot"),
        ({"method": ["cspa", "eac"], "select_by": lambda a, b: 0}, "measure given as a function"),
        ({"sample_weight": np.ones(N)}, "sample_weight= cannot"),
        ({"network": np.eye(3)}, "network= cannot"),
        ({"n_clusters": 0}, "n_clusters must be"),
        ({"partition_weight": [1]}, "12 weights are needed"),
    ],
)
def test_what_cannot_work_is_refused_before_any_pass(options, message):
    with pytest.raises(ValueError, match=message):
        cg.consensus(never_read(), **options)


@pytest.mark.parametrize(
    "call",
    [
        cg.Hypergraph.from_labels,
        lambda table: cg.Hypergraph.from_partitions({"a": table[:, 0]}),
        lambda table: cg.Hypergraph.from_memberships([table]),
        lambda table: cg.consensus(NOISY, sample_weight=table[:, 0]),
        lambda table: cg.consensus(NOISY[:12, :3], network=table[:12]),
        lambda table: cg.metrics.nmi(table[:, 0], NOISY[:, 0]),
        lambda table: cg.metrics.anmi(table[:, 0], NOISY),
        lambda table: cg.compare(table, 3),
        lambda table: cg.compare(NOISY, 3, truth=table[:, 0]),
        lambda table: cg.benchmark({"a": (table, NOISY[:, 0])}),
        lambda table: cg.stability(cg.FuzzyCMeans(2), table),
        lambda table: cg.WeightedGraph.from_adjacency(table[:12]),
        cg.metrics.pairwise,
        cg.coassociation_graph,
        cg.generate_ensemble,
        cg.select_k,
        cg.BaggedClustering(2).fit,
        cg.FuzzyCMeans(2).fit,
        cg.LandmarkSpectral(2).fit,
    ],
)
def test_nothing_else_loads_a_collection_silently(call):
    with pytest.raises(TypeError, match=r"needs its data in memory.*\.compute\(\)"):
        call(never_read())


@pytest.mark.parametrize("name", ["ensemble", "graph", "membership", "objective"])
def test_what_needs_all_samples_says_so(name):
    with pytest.raises(AttributeError, match=f"no {name}, which needs all samples"):
        getattr(cg.consensus(chunked(NOISY[:50])), name)


def test_the_levels_can_be_drawn_and_other_figures_say_why_not():
    lazy, result = (cg.consensus(each, random_state=0) for each in (chunked(RUNS[:900], 400), RUNS[:900]))
    assert_frame_equal(tables.levels(lazy), tables.levels(result))
    for needs_samples in (tables.confidence, partial(cg.graph_tables, result.graph)):
        with pytest.raises(TypeError, match="LazyResult keeps them in chunks"):
            needs_samples(result=lazy)


def test_labels_are_judged_by_whole_columns():
    # The first chunk alone holds only -1 and 1, which would be refused as ambiguous.
    labels = np.array([[-1, 1, 1, 0, 0, 2]] * 3).T
    assert cg.consensus(chunked(labels, (3, -1))).labels.compute().tolist() == [-1, 0, 0, 1, 1, 2]
    with pytest.raises(ValueError, match="only -1 and 1"):
        cg.consensus(chunked(labels[:3], (1, -1)))
    assert cg.consensus(chunked(labels[:3], (1, -1)), missing=[]).labels.compute().tolist() == [1, 0, 0]
    assert cg.consensus(chunked(labels, 2), missing=[0, -1]).labels.compute().tolist() == [
        -1,
        0,
        0,
        -1,
        -1,
        1,
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (chunked(np.random.default_rng(0).random((500, 3))), "look like features"),
        (chunked(np.full((9, 3), -1)), "every label is missing"),
        (chunked(np.zeros((0, 3), int)), "has no rows"),
        (chunked(np.zeros((2, 2, 2), int), 1), "a row for each sample"),
        (da.zeros((20, 10**8), dtype=int), "transposed"),
        (chunked(NOISY[:300].T), r"transposed.*list\(labels\.T\)"),
        (chunked(np.column_stack([np.arange(N), NOISY])), "Column 0 has over 1,000 different"),
    ],
)
def test_bad_tables_are_refused(table, message, monkeypatch):
    monkeypatch.setattr(counting, "MAX_LABELS", 1000)
    with pytest.raises(ValueError, match=message):
        cg.consensus(table)


def test_a_stranger_among_the_columns_is_refused_with_ways_out_that_work():
    labels = dd.from_pandas(as_text(NOISY[:900]).assign(batch=np.arange(900) % 2), npartitions=2)
    with pytest.raises(ValueError, match=r"drop\(columns=\['batch'\]\).*dict\(labels.items\(\)\)"):
        cg.consensus(labels)
    assert len(cg.consensus(labels.drop(columns=["batch"])).agreement) == 12
    assert len(cg.consensus(dict(labels.items())).agreement) == 13


def test_a_table_that_changes_between_passes_is_noticed():
    calls = iter(range(100))
    with pytest.raises(ValueError, match="changed between two passes"):
        cg.consensus(chunked(NOISY, -1).map_blocks(lambda block: block + 10 * next(calls), meta=NOISY[:0]))


def test_series_in_other_orders_are_refused_and_never_paired_by_chunk():
    frame = as_text(NOISY[:600, :4])
    one, other = (dd.from_pandas(frame.sample(frac=1, random_state=seed), 3, sort=False) for seed in (0, 1))
    result = cg.consensus({name: one[name] for name in frame}, random_state=0)
    assert_frame_equal(result.to_frame().compute(), cg.consensus(one.compute(), random_state=0).to_frame())
    with pytest.raises(ValueError, match="same samples in the same chunks"):
        cg.consensus([one["run0"], one["run1"], other["run2"]])


def test_a_chunk_may_have_its_columns_in_another_order():
    frame = pd.DataFrame((NOISY[:600, :6] + np.arange(6)) % 5).add_prefix("run")
    table = dd.from_map(pd.DataFrame, [frame[:300], frame.iloc[300:, ::-1]], meta=frame[:0])
    expected = cg.consensus(frame, random_state=0).labels
    assert_array_equal(cg.consensus(table, random_state=0).labels.compute(), expected)
