"""The figures and the report of a selection."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import consensus_graph as cg
from tests.export.samples import HOSTILE

POINTS, y = cg.datasets.make_shapes(36, random_state=0)
X = pd.DataFrame(POINTS, [HOSTILE[0], "$x$", *map("s{}".format, range(34))])


@pytest.fixture(scope="module")
def selection():
    return cg.select_k(X, [3, 4, 14], n_resamples=12, n_null=3, random_state=0)


def drawn(name, argument):
    ax = Figure((6, 4), dpi=30).subplots()
    assert getattr(cg.plot, name)(argument, ax=ax) is ax
    ax.figure.draw_without_rendering()
    return ax


def test_the_pac_plot_shows_the_range_of_the_null(selection):
    corners = pd.DataFrame(drawn("pac", selection).collections[-1].get_paths()[0].vertices)
    band = corners.groupby(0)[1].agg(["min", "max"])
    assert_allclose(band, selection.table[["null_pac_low", "null_pac_high"]])
    assert selection.table["null_pac"].between(*band.to_numpy().T).all()


@pytest.mark.parametrize("k", [3, 14])
def test_item_consensus_stacks_each_samples_values(selection, k):
    table, ax = cg.plot.tables.item_consensus(selection[k]), drawn("item_consensus", selection[k])
    expected = selection[k].item_consensus.loc[table.index].fillna(0)
    layers = [patch.get_data() for patch in ax.patches[:k]]
    assert_allclose([layer.values - layer.baseline for layer in layers], expected.T, atol=1e-12)
    assert_allclose(np.max([layer.values for layer in layers], axis=0), expected.sum(axis=1))
    assert table["label"].is_monotonic_increasing
    assert table["label"].tolist() == selection.labels[k][table.index].tolist()
    with pytest.raises(TypeError, match=r"selection\[k\]"):
        cg.plot.item_consensus(selection)


def test_cluster_consensus_has_a_bar_for_each_cluster_and_marks_lone_samples(selection):
    ax = drawn("cluster_consensus", selection)
    expected = pd.concat([each.cluster_consensus for each in selection.by_k.values()])
    assert_allclose([bar.get_height() for bar in ax.patches], expected.fillna(0))
    assert len(ax.collections[0].get_offsets()) == expected.isna().sum() > 0
    assert cg.plot.tables.cluster_consensus(selection).groupby("k")["size"].sum().tolist() == [36] * 3


def test_the_report_has_the_verdict_and_every_figure_with_names_as_text(selection, tmp_path):
    cg.plot.report(selection, tmp_path / "k.html", truth=y, title=HOSTILE[0])
    page = (tmp_path / "k.html").read_text("utf-8")
    assert selection.verdict in page
    assert "<td>4 (chosen)</td>" in page
    assert "<dt>ARI with the truth</dt><dd>1.000</dd>" in page
    assert HOSTILE[0] not in page
    assert "<script" not in page
    titles, sources = zip(*re.findall(r'alt="([^"]+)" src="[^,]+,([^"]+)"', page), strict=True)
    assert {"Ambiguous pairs", "Tracking", "Cluster consensus", "Item consensus at k = 4"} <= set(titles)
    assert titles.count("Consensus matrix") == 4
    assert "$x$" in ElementTree.fromstring(base64.b64decode(sources[5])).itertext()
    with pytest.raises(ValueError, match="no comparison"):
        cg.plot.report(selection, tmp_path / "k.html", comparison=pd.DataFrame())
