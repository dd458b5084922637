"""``combine`` from Parquet to Parquet."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import consensus_graph as cg
from consensus_graph.chunked import chunks
from consensus_graph.chunked.parquet import layout, table, writing
from consensus_graph.cli import main
from consensus_graph.support import memory
from tests.planted import noisy_copies, with_gaps

LABELS, TRUTH = noisy_copies(1200, 6, 4)
PLAIN = pd.DataFrame(with_gaps(LABELS, 0.05)).add_prefix("run")
NAMED = PLAIN.set_axis(pd.Index([f"s{row}" for row in range(1200)], name="cell"))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chunks, "BLOCK_ENTRIES", 16 * 250)
    monkeypatch.setattr(table, "_ENTRIES_PER_PART", 6 * 300)


def combine(*arguments):
    return CliRunner().invoke(main, ["combine", *arguments], catch_exceptions=False)


def streamed(*arguments, output="out.parquet"):
    run = combine(*arguments, "-o", output)
    assert run.exit_code == 0, run.stderr
    assert run.stderr.startswith("Streaming 1,200 samples")
    return pd.read_parquet(output)


def assert_is_consensus_of(found, frame):
    expected = cg.consensus(frame, random_state=0).to_frame().round(4).reset_index(names="id")
    assert_frame_equal(found, expected, check_dtype=False)


def write_parts(frame, n_parts=12, **options):
    Path("parts").mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), n_parts)):
        frame.iloc[rows].to_parquet(f"parts/part{number}.parquet", **options)
    return sorted(map(str, Path("parts").iterdir()))


def test_the_result_is_that_of_the_in_memory_command():
    frame = NAMED.assign(
        run0=NAMED["run0"].map({0: "a", 1: "b", 2: " b", 3: "NA", -1: ""}),
        run1=NAMED["run1"].where(NAMED["run1"] >= 0),
        run2=NAMED["run2"].astype("Int64").where(NAMED["run2"] >= 0),
        run3=NAMED["run3"].astype(str).astype("category"),
        kind=TRUTH,
    )
    frame.to_parquet("in.parquet", row_group_size=170)
    options = ["in.parquet", "--truth", "kind", "--levels", "3"]
    said = combine(*options, "-o", "out.csv").stderr.splitlines()
    assert_frame_equal(streamed(*options), pd.read_csv("out.csv"), check_dtype=False)
    lines = combine(*options, "-o", "out.parquet").stderr.splitlines()
    assert lines[1:3] == said[1:3]
    assert said[3].startswith(lines[3])


@pytest.mark.parametrize(
    ("frame", "stored", "options"),
    [
        (NAMED, NAMED, {}),
        (NAMED, NAMED.reset_index(), {"index": False}),
        (PLAIN, PLAIN, {}),
        (PLAIN, PLAIN, {"index": False}),
        (PLAIN, PLAIN.set_axis(np.arange(1200) % 100), {"index": True}),
    ],
    ids=["index", "id column", "ranges", "no ids", "row numbers that restart"],
)
def test_parts_are_stacked_in_natural_order(frame, stored, options):
    files = write_parts(stored, **options)
    stored[:0].to_parquet("parts/empty.parquet", **options)
    Path("parts/_SUCCESS").touch()
    assert_is_consensus_of(streamed("parts"), frame)
    assert_is_consensus_of(streamed(*files), frame)


def test_a_folder_is_written_part_by_part_and_never_over_anything():
    write_parts(NAMED)
    assert_is_consensus_of(streamed("parts", output="out/"), NAMED)
    assert sorted(os.listdir("out")) == [f"part-{number:05}.parquet" for number in range(12)]
    for output, message in {"out/": "no empty folder", "parts/more.parquet": "in the input folder"}.items():
        assert message in combine("parts", "-o", output).stderr
    assert "is an input" in combine("parts/part0.parquet", "-o", "parts/part0.parquet").stderr
    assert sorted(os.listdir()) == ["out", "parts"]


def test_files_with_the_same_samples_stand_side_by_side():
    NAMED.iloc[:, :3].to_parquet("a.parquet", row_group_size=410)
    NAMED.iloc[:, 3:].set_axis(NAMED.columns[:3], axis=1).to_parquet("b.parquet", row_group_size=77)
    assert_is_consensus_of(streamed("a.parquet", "b.parquet"), NAMED)

    pd.read_parquet("b.parquet")[::-1].to_parquet("b.parquet")
    assert combine("a.parquet", "b.parquet", "-o", "joined.parquet").stderr.startswith("Read 1,200")
    assert_is_consensus_of(pd.read_parquet("joined.parquet"), NAMED)
    assert "sorted by id" in combine("a.parquet", "b.parquet", "-o", "folder/").stderr


def test_runs_on_overlapping_samples_are_joined_and_never_stacked(monkeypatch):
    monkeypatch.setattr(layout, "_HEAD", 100)
    Path("runs").mkdir()
    names = [f"runs/{at}.parquet" for at in range(3)]
    for at, rows in enumerate([slice(0, 1000), slice(200, None), slice(300, 1100)]):
        NAMED[[f"run{at}"]].set_axis(["cluster"], axis=1)[rows].to_parquet(names[at])
    assert "1,200 samples × 3 partitions" in combine(*names, "-o", "out.parquet").stderr
    assert pd.read_parquet("out.parquet")["id"].is_unique
    assert "occurs twice" in combine("runs", "-o", "other.parquet").stderr


def test_files_that_could_be_parts_or_runs_are_refused():
    PLAIN.iloc[:, :3].to_parquet("a.parquet")
    PLAIN.iloc[:, 3:].set_axis(PLAIN.columns[:3], axis=1).to_parquet("b.parquet")
    assert "Name their folder" in combine("a.parquet", "b.parquet", "-o", "out.parquet").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("parts -o out.csv", "Reading a folder needs streaming"),
        ("parts/part0.parquet --scheduler tcp://127.0.0.1:1", "--scheduler needs streaming"),
        ("parts -o out.parquet", "Pass --columns run0,run1,run2,run3,run4,run5 to use"),
        ("parts -o out.parquet --method pta", "write a .csv file"),
    ],
)
def test_mistakes_get_one_line_and_no_output(arguments, message):
    write_parts(NAMED.assign(batch=np.arange(1200) % 2), 2)
    run = combine(*arguments.split())
    assert (run.exit_code, os.listdir()) == (1, ["parts"])
    assert message in run.stderr.splitlines()[-1]


def test_a_damaged_or_foreign_part_is_named():
    files = write_parts(NAMED, 3)
    NAMED[:5].drop(columns="run2").to_parquet(files[1])
    assert "part1.parquet are parts of one table" in combine("parts", "-o", "out.parquet").stderr
    Path(files[1]).write_bytes(Path(files[0]).read_bytes()[:-9])
    assert "part1.parquet: It cannot be read as Parquet" in combine("parts", "-o", "out.parquet").stderr


def test_a_file_too_large_to_read_whole_points_to_streaming(monkeypatch):
    NAMED.to_parquet("in.parquet")
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "available_bytes", lambda: 1000)
    assert "-o labels.parquet" in combine("in.parquet").stderr


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.parametrize("output", ["out.parquet", "out/"])
def test_an_interrupted_write_leaves_what_was_there(output, stop, status, monkeypatch):
    write_parts(NAMED, 3)
    Path("out.parquet").write_text("earlier")
    write, calls = writing._write, iter(range(9))

    def interrupted(tables, where):
        write(tables, where)
        if next(calls) == (2 if output == "out/" else 3):
            # What the signal would run, without the risk of ending the tests.
            (signal.default_int_handler if stop == signal.SIGINT else signal.getsignal(stop))(stop, None)

    monkeypatch.setattr(writing, "_write", interrupted)
    assert combine("parts", "-o", output).exit_code == status
    assert (sorted(os.listdir()), Path("out.parquet").read_text()) == (["out.parquet", "parts"], "earlier")


SLOW_WRITE = """
import pathlib, time
from consensus_graph.cli import main
from consensus_graph.chunked.parquet import writing

def slowly(tables, where, write=writing._write):
    write(tables, where)
    pathlib.Path("begun").touch()
    time.sleep(0.5)

writing._write = slowly
main(["combine", "parts", "-o", "out/", "-j", "1"])
"""


def test_a_killed_run_leaves_nothing_that_looks_complete():
    write_parts(NAMED)
    with subprocess.Popen([sys.executable, "-c", SLOW_WRITE]) as process:
        while process.poll() is None and not Path("begun").exists():
            time.sleep(0.01)
        process.kill()
    left = set(os.listdir()) - {"parts"}
    assert [each for each in left if not each.startswith(".")] == ["begun"]
    assert {path.parts[0] for path in Path().rglob("*.parquet")} == {"parts"}
