"""Tracks, the table against an annotation and embeddings, through their artists."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import consensus_graph as cg
from consensus_graph.drawing.colours import cluster_colours
from tests.export.samples import HOSTILE, hostile, named, noisy


def drawn(name, *arguments, **options):
    ax = Figure((6, 5), dpi=30).subplots()
    assert getattr(cg.plot, name)(*arguments, ax=ax, **options) is ax
    ax.figure.savefig(io.BytesIO(), format="raw")
    return ax


def texts(artists):
    return [artist.get_text() for artist in artists]


def tracks(ax):
    return [mesh.get_array()[0] for mesh in ax.collections[3:]]


def legend_names(ax):
    """The name beside each colour. Every line of these legends begins with its swatches."""
    from matplotlib.offsetbox import DrawingArea

    swatches = [area.get_children()[0] for area in ax.get_legend().findobj(DrawingArea)]
    return {
        to_hex(each.get_facecolor()): name
        for each, name in zip(swatches, texts(ax.get_legend().texts), strict=True)
    }


@pytest.fixture(scope="module")
def result():
    return cg.consensus(named(), 3, random_state=0)


@pytest.fixture(scope="module")
def known():
    """In another order than the samples, and without two of them."""
    rng = np.random.default_rng(0)
    columns = {"site": rng.choice(["day 2", "day 10", "day 1"], 40), "age": rng.uniform(20, 80, 40)}
    return pd.DataFrame(columns, named().sample_names).drop(["s3", "s4"]).sample(frac=1, random_state=0)


@pytest.mark.parametrize("is_resampling", [False, True])
def test_tracks_lie_above_their_own_samples(result, known, is_resampling):
    ax = drawn(
        "coassociation", cg.ResamplingConsensus(named(), 3) if is_resampling else result, annotations=known
    )
    expected, (sites, ages) = known.reindex(texts(ax.get_yticklabels())), tracks(ax)
    names = legend_names(ax)
    assert [names[to_hex(colour)] for colour in sites] == expected["site"].fillna("unknown").tolist()
    assert texts(ax.get_legend().texts)[:4] == ["site", "day 1", "day 2", "day 10"]
    # Viridis gets greener all the way.
    assert pd.Series(ages[:, 1], expected.index).corr(expected["age"], "spearman") > 0.999


def test_a_long_track_keeps_the_shares_in_place():
    result = cg.consensus(noisy(9000, 4, 3, noise=0.01), 3, random_state=0)
    is_marked = (result.labels == 1) & (np.arange(9000) % 4 == 0)
    ax = drawn("coassociation", result, annotations=is_marked)
    names, blocks = legend_names(ax), cg.plot.tables.coassociation(result).blocks
    shown = np.array([names[to_hex(colour)] == "True" for colour in tracks(ax)[0]])
    assert len(shown) == 2000
    assert shown.mean() == pytest.approx(is_marked.mean(), abs=0.005)
    cluster = np.repeat(blocks["cluster"].to_numpy(), blocks["size"])[
        (np.arange(2000) * 4.5 + 2.25).astype(int)
    ]
    assert set(cluster[shown]) == {1}


def test_a_wide_legend_stays_inside_the_figure(result):
    wide = {name: [f"a long name for the class {at % 30}" for at in range(40)] for name in "abc"}
    ax = cg.plot.coassociation(result, annotations=wide)
    ax.figure.draw_without_rendering()
    assert "11 others" in texts(ax.get_legend().texts)
    assert 0 <= ax.get_tightbbox().x0 < ax.get_tightbbox().x1 <= ax.figure.bbox.x1


@pytest.mark.parametrize(
    ("values", "n_classes"),
    [
        (np.arange(40) % 15, 15),
        (np.arange(40) % 3 * 50.0, 3),
        (pd.array([True, None] * 20), 1),
        ([1, "1", (2, 3), ""] * 10, 3),
        (pd.Categorical(np.arange(40) + 0.5), 40),
        ([np.nan] * 40, 0),
        (np.arange(40) + 30, None),
        (pd.array([None, *range(39)], "Int64"), None),
        ([np.inf, *[0.5] * 39], None),
    ],
)
def test_classes_are_told_from_numbers(result, values, n_classes):
    column = cg.plot.tables.annotations(result, values).iloc[:, 0]
    assert column.dtype == float if n_classes is None else len(column.cat.categories) == n_classes
    assert len(tracks(drawn("coassociation", result, annotations=values))) == 1


def test_the_table_counts_like_pandas(result, known):
    labels = result.to_frame()["label"]
    expected = pd.crosstab(known["site"], labels[labels >= 0])
    np.testing.assert_array_equal(
        cg.plot.tables.crosstab(result, known["site"]).loc[expected.index], expected
    )
    ax = drawn("crosstab", result, known["site"].to_dict())
    expected = expected.loc[texts(ax.get_yticklabels())].to_numpy()
    np.testing.assert_allclose(ax.collections[0].get_array(), expected / expected.sum(axis=0))
    written = {
        (int(each.get_position()[1]), int(each.get_position()[0])): each.get_text() for each in ax.texts[:-1]
    }
    assert written == {cell: str(count) for cell, count in np.ndenumerate(expected) if count}
    assert ax.texts[-1].get_text().startswith("37 of 40 samples")


def test_numbers_are_counted_by_quarter(result):
    ax = drawn("crosstab", result, 1000 + np.arange(40)[::-1] / 10)
    assert texts(ax.get_yticklabels())[:2] == ["1,000 to 1,001", "1,001 to 1,002"]
    assert cg.plot.tables.crosstab(result, np.arange(40) + 0.5).sum(axis=1).tolist() == [10, 10, 10, 9]
    assert len(cg.plot.tables.crosstab(result, 1000 + np.arange(40) / 1000)) == 4


def test_points_have_their_samples_colours(result, known):
    places = pd.DataFrame({"x": np.arange(40.0), "y": 0}, named().sample_names).iloc[:0:-1]

    def points(color):
        ax = drawn("embedding", result, places, color)
        return ax, ax.collections[0], np.asarray(ax.collections[0].get_offsets()[:, 0], int)

    ax, dots, samples = points("label")
    assert sorted(samples) == list(range(1, 40))
    assert list(map(to_hex, dots.get_facecolors())) == list(cluster_colours(result.labels[samples]))
    assert texts(ax.get_legend().texts)[-1] == "none  (1)"
    assert all(result.labels[int(text.get_position()[0])] == int(text.get_text()) for text in ax.texts[:-1])
    ax, dots, samples = points("confidence")
    np.testing.assert_array_equal(dots.get_array().filled(0), result.confidence[samples])
    assert len(dots.get_offsets().compressed()) == 2 * 39
    ax, dots, samples = points(known["site"])
    expected = known["site"].reindex(named().sample_names[samples]).fillna("unknown")
    assert [legend_names(ax)[to_hex(colour)] for colour in dots.get_facecolors()] == expected.tolist()


def test_hidden_points_are_left_out_but_no_outlier_or_rare_cluster():
    labels = np.arange(200_000) % 2
    labels[:5] = 2
    places = np.random.default_rng(0).normal(size=(len(labels), 2))
    places[:5], places[5] = 0, 40
    dots = drawn("embedding", cg.consensus({"a": labels, "b": labels}, 3), places).collections[0]
    colours = pd.Series(map(to_hex, dots.get_facecolors())).value_counts()[cluster_colours([0, 1, 2])]
    assert colours.sum() < 5000
    assert colours.iloc[2] == 5
    assert colours.iloc[0] / colours.iloc[1] == pytest.approx(1, abs=0.15)
    assert dots.get_offsets().max() == 40


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("coassociation", {"annotations": [1, 2]}, "40 labels are needed"),
        ("coassociation", {"annotations": "batch"}, "Pass the values"),
        ("coassociation", {"annotations": pd.Series([1], ["other"])}, "'other', which is unknown"),
        ("coassociation", {"annotations": pd.Series([1, 2], ["s1", "s1"])}, "'s1' twice"),
        ("coassociation", {"annotations": dict.fromkeys(range(13), range(40))}, "room for 12"),
        ("crosstab", {"annotation": {"a": range(40), "b": range(40)}}, "one annotation"),
        ("crosstab", {"annotation": [None] * 40}, "No sample has both"),
        ("embedding", {"coordinates": np.zeros((40, 1))}, "two columns"),
        ("embedding", {"coordinates": np.full((40, 2), np.nan)}, "none of the samples"),
        ("embedding", {"coordinates": np.zeros((40, 2)), "color": "labels"}, "Did you mean 'label'"),
    ],
)
def test_mistakes_are_named(result, name, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        drawn(name, result, **options)


def test_names_stay_text_in_the_report(tmp_path):
    formula, script = HOSTILE[5], HOSTILE[0][:8]
    known = pd.DataFrame({formula: [script, "_hidden", "$a_$", "b"] * 2, script: np.arange(8) / 3}, HOSTILE)
    places = pd.DataFrame({formula: range(8), script: 0}, HOSTILE)
    cg.plot.report(cg.consensus(hostile(), 2), tmp_path / "r.html", annotations=known, embedding=places)
    page = (tmp_path / "r.html").read_text("utf-8")
    sources = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    labels, _, matrix, table = (
        {*ElementTree.fromstring(base64.b64decode(each)).itertext()} for each in sources[:4]
    )
    assert {formula, script} <= labels
    assert {formula, script, "_hidden", "$a_$"} <= matrix
    assert {f"Clusters against {formula}", script, "_hidden", "$a_$"} <= table
    assert 'alt="Clusters against ]]&gt;&lt;!--$x^$"' in page
