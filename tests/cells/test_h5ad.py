"""Reading .h5ad files, in Python and through the commands."""

import base64
import gzip
import io
import re
import sys
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import consensus_graph as cg
from consensus_graph.cli import main
from tests.cells.samples import MEMBERS, cells


@pytest.fixture(autouse=True)
def adata(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata = cells()
    adata.obs.loc["c3", "leiden_1"] = np.nan
    adata.write_h5ad("cells.h5ad")
    adata.obs.to_csv("cells.csv")
    return adata


def run(line, **options):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False, **options)


def assert_reads_like_the_csv(source):
    found, expected = (
        cg.read_table(each, columns="leiden_*", truth="cell_type") for each in (source, "cells.csv")
    )
    pd.testing.assert_frame_equal(found.frame, expected.frame)
    pd.testing.assert_series_equal(found.truth, expected.truth)


def test_obs_reads_like_the_same_table_as_text():
    assert_reads_like_the_csv("cells.h5ad")
    assert_reads_like_the_csv(io.BytesIO(gzip.compress(Path("cells.h5ad").read_bytes())))
    line = "--columns leiden_* --truth cell_type"
    expected = run(f"combine cells.csv {line}").stdout
    assert expected.count("\n") == 121
    assert run(f"combine cells.h5ad {line}").stdout == expected
    assert run(f"combine - {line}", input=Path("cells.h5ad").read_bytes()).stdout == expected


def test_no_matrix_is_read(adata, monkeypatch):
    large = np.random.default_rng(0).random((120, 5000))
    big = anndata.AnnData(large, adata.obs, layers={"counts": large}, obsm={**adata.obsm, "peaks": large})
    big.raw, big.uns["image"] = big.copy(), large
    big.write_h5ad("big.h5ad")
    sizes = []

    class Counted(io.FileIO):
        def readinto(self, buffer):
            sizes.append(super().readinto(buffer))
            return sizes[-1]

        def readall(self):
            sizes.append(len(data := super().readall()))
            return data

    opened = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, *a, **k: (
            io.BufferedReader(Counted(path), 8192) if path.name == "big.h5ad" else opened(path, *a, **k)
        ),
    )
    for line in ("combine big.h5ad --columns leiden_*", "cluster big.h5ad --members 3 -k 12"):
        sizes.clear()
        assert run(line).exit_code == 0
        assert 0 < sum(sizes) < large.nbytes / 5


@pytest.mark.parametrize("version", ["0.6", "0.7"])
def test_older_layouts(adata, version):
    obs = adata.obs.drop(columns="percent_mito")
    with h5py.File("old.h5ad", "w") as file:
        if version == "0.6":
            columns = [obs.index.to_numpy("S"), *(obs[name].cat.codes for name in obs)]
            file["obs"] = np.rec.fromarrays(columns, names=["index", *obs])
            file["obsm"] = np.array([(row,) for row in adata.obsm["X_pca"]], [("X_pca", float, 12)])
            for name in obs:
                file[f"uns/{name}_categories"] = obs[name].cat.categories.to_numpy("S")
        else:
            group, text = file.create_group("obs"), h5py.string_dtype()
            layout = {"encoding-type": "dataframe", "encoding-version": "0.1.0", "_index": "_index"}
            group.attrs.update({**layout, "column-order": list(obs)})
            group["_index"], file["obsm/X_pca"] = obs.index.to_numpy(text), adata.obsm["X_pca"]
            for name in obs:
                group[name] = obs[name].cat.codes
                group[f"__categories/{name}"] = obs[name].cat.categories.to_numpy(text)
                group[f"__categories/{name}"].attrs["ordered"] = False
                group[name].attrs["categories"] = group[f"__categories/{name}"].ref
    assert_reads_like_the_csv("old.h5ad")
    np.testing.assert_array_equal(cg.read_features("old.h5ad"), adata.obsm["X_pca"])


def test_cluster_takes_an_embedding(adata):
    outcome = run("cluster cells.h5ad -k 12 --members 4 --truth cell_type")
    assert "12 features from cells.h5ad (obsm['X_pca']" in outcome.stderr
    assert "ARI 1.000" in outcome.stderr
    del adata.obsm["X_pca"]
    adata.write_h5ad("cells.h5ad")
    assert "Name one of 'X_umap' with --use-rep." in run("cluster cells.h5ad").stderr
    assert "2 features" in run("cluster cells.h5ad --members 4 --use-rep X_umap").stderr
    del adata.obsm["X_umap"]
    adata.write_h5ad("cells.h5ad")
    assert "run sc.pp.pca" in run("cluster cells.h5ad").stderr


def test_the_advice_works_and_leaves_out_an_earlier_consensus(adata):
    cg.tl.consensus(adata, "leiden_*", key_added="leiden_all", n_levels=0)
    adata.write_h5ad("cells.h5ad")
    advice = re.search(r"Pass (.*) to use", run("combine cells.h5ad").stderr)[1]
    assert advice == f"--columns {','.join(MEMBERS)} --truth cell_type"
    assert run(f"combine cells.h5ad {advice}").exit_code == 0
    assert list(cg.read_labels("cells.h5ad", columns="leiden_*")) == MEMBERS
    assert list(cg.read_labels("cells.h5ad", columns="leiden_1,leiden_all")) == ["leiden_1", "leiden_all"]


def test_annotations_and_coordinates_follow_a_join(adata):
    adata.obsm["spatial"] = adata.obsm.pop("X_umap")
    adata.write_h5ad("cells.h5ad")
    pd.DataFrame({"run": [0, 1], "age": [30.5, 41]}, ["extra", "c1"]).to_csv("more.csv")
    wanted = {"annotations": "age,cell_type,percent_*", "embedding": True}
    table = cg.read_table(["more.csv", "cells.h5ad"], **wanted)
    assert list(table.frame) == ["run", *MEMBERS]
    assert table.annotations.loc["c1"].tolist() == [41, "type 1", adata.obs["percent_mito"]["c1"]]
    assert table.embedding.loc["extra"].isna().all()
    np.testing.assert_array_equal(table.embedding.loc[adata.obs_names], adata.obsm["spatial"])


def test_the_report_finds_the_embedding():
    assert run("report cells.h5ad --annotations percent_mito --truth cell_type -o r.html").exit_code == 0
    images = re.findall(
        r'alt="([^"]+)" src="data:image/svg\+xml;base64,([^"]+)"', Path("r.html").read_text("utf-8")
    )
    titles, texts = zip(*((title, base64.b64decode(svg).decode()) for title, svg in images), strict=True)
    assert titles[:4] == (
        "Consensus clusters",
        "Confidence",
        "Consensus matrix",
        "Clusters against cell_type",
    )
    assert titles.count("Consensus matrix") == 1
    assert "umap_1" in texts[0]
    assert all(name in texts[2] for name in ("percent_mito", "type 11"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("combine cells.h5ad --transpose", "Leave out --transpose."),
        ("combine cells.h5ad --no-header", "Leave out --no-header."),
        ("combine cells.h5ad --encoding utf-8", "--encoding is only for text"),
        ("combine cells.h5ad --use-rep X_pca", "--use-rep names features"),
        ("combine cells.h5ad --id-column cell_type", "Pass --no-id-column"),
        ("cluster cells.csv --use-rep X_pca", "--use-rep is only for .h5ad files"),
        ("report cells.csv --embedding X_umap -o r.html", "--embedding is only for .h5ad files"),
        ("report cells.h5ad --embedding tsne -o r.html", "'X_pca', 'X_umap' with --embedding."),
        ("report cells.h5ad --annotations batch -o r.html", "No column matches 'batch'"),
        ("combine short.h5ad", "cannot be read as an .h5ad file"),
        ("combine counts.h5", "HDF5 file with 'matrix' and no 'obs'"),
    ],
)
def test_mistakes_are_named(line, message):
    Path("short.h5ad").write_bytes(Path("cells.h5ad").read_bytes()[:3000])
    with h5py.File("counts.h5", "w") as file:
        file["matrix"] = [1]
    outcome = run(line)
    assert outcome.exit_code == 1
    assert message in outcome.stderr


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(ImportError, match="'anndata' extra"):
        cg.read_labels("cells.h5ad")
