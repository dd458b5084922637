"""Tables are written safely, and no file is lost on the way."""

import csv
import io
import os

import numpy as np
import pandas as pd
import pytest

from consensus_graph.io.writing import write_table
from consensus_graph.support.files import atomic_write, check_writable


def written(frame, **options):
    stream = io.BytesIO()
    write_table(frame, stream, **options)
    return list(csv.reader(io.StringIO(stream.getvalue().decode(), newline="")))


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.tsv.gz"])
def test_pandas_reads_back_the_same_table(tmp_path, name):
    frame = pd.DataFrame(
        {"n": [-1, 2, 2], "x": [0.1, np.nan, -1e-30], "text": ["a,b", np.nan, 'é"\t\n']},
        pd.Index(["u", "v", "w"], name="id"),
    )
    write_table(frame, tmp_path / name)
    back = pd.read_csv(tmp_path / name, sep="," if "csv" in name else "\t", index_col=0)
    pd.testing.assert_frame_equal(back, frame)


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", '=HYPERLINK("x")']
)
def test_formulas_stay_text(text):
    frame = pd.DataFrame({text: ["a", text], "c": pd.Categorical([text, "b"])}, ["x", text])
    safe = "'" + text
    assert written(frame) == [["id", safe, "c"], ["x", "a", safe], [safe, safe, "b"]]


@pytest.mark.parametrize("text", ["-1", "+2.5", "007", "a=b", "AAC-1", "<script>&", "a\x1b\x07b", "x;=1"])
def test_other_text_is_unchanged(text):
    assert written(pd.DataFrame({"a": [text]}), index=None) == [["a"], [text]]


def test_other_formats_are_not_faked(tmp_path):
    with pytest.raises(ValueError, match=r"not as \.xlsx"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_failed_write_leaves_the_old_file(tmp_path, failure):
    def fail_halfway():
        with atomic_write(path) as stream:
            stream.write(b"new")
            raise failure

    path = tmp_path / "t.csv"
    path.write_text("old")
    with pytest.raises(failure):
        fail_halfway()
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and permissions")
def test_links_and_permissions(tmp_path):
    path, link = tmp_path / "t.csv", tmp_path / "link.csv"
    path.touch(mode=0o600)
    link.symlink_to(path)
    with atomic_write(link) as stream:
        stream.write(b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o600)
    with pytest.raises(ValueError, match="is an input"):
        check_writable(link, [path])


def test_text_is_quoted_only_in_a_table_that_needs_it():
    def text(name):
        frame = pd.DataFrame({"n": pd.array([1, None]), "b": [True, False], "c": pd.Categorical(["u", None])})
        write_table(frame.set_axis(["x", name]), stream := io.BytesIO())
        return stream.getvalue().decode()

    assert text("y") == "id,n,b,c\nx,1,True,u\ny,,False,\n"
    assert text("y;z") == 'id,n,b,c\n"x",1,"True","u"\n"y;z",,"False",\n'
