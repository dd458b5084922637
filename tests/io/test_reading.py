"""Files as people save them give the same table as a clean one."""

import gzip
import io
import sys
from contextlib import nullcontext

import numpy as np
import openpyxl
import pandas as pd
import pytest

import consensus_graph as cg

NAMES = ["kmeans", "ward", "leiden"]


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def read(text, **options):
    return cg.read_labels(io.StringIO(text), **options)


@pytest.fixture(params=[12, 450], ids=["short", "long"])
def clean(request):
    """A short table, and one that goes on past the rows from which its layout is told."""
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, (request.param, 3))
    ids = ["007", "Zoë", *(f"s{number}" for number in range(2, request.param))]
    frame = pd.DataFrame(labels, pd.Index(ids, name="id"), NAMES).astype("Int64")
    frame.iloc[3, 1] = frame.iloc[5, 2] = pd.NA
    return frame


def r_table(frame, sep=" "):
    body = frame.astype("string").fillna("NA")
    rows = [sep.join([f'"{name}"', *row]) for name, row in zip(frame.index, body.to_numpy(), strict=True)]
    return "\n".join([sep.join(f'"{name}"' for name in frame), *rows, ""])


SAVED_AS = {
    "csv": lambda f: f.to_csv(),
    "tsv": lambda f: f.to_csv(sep="\t"),
    "pipes": lambda f: f.to_csv(sep="|"),
    "spaces": lambda f: f.to_csv(sep=" ", na_rep="NA"),
    "aligned": lambda f: f.reset_index().to_string(index=False),
    "decimal commas": lambda f: f.astype(float).to_csv(sep=";", decimal=","),
    "floats": lambda f: f.astype(float).to_csv(),
    "exponents": lambda f: f.astype(float).to_csv(float_format="%.18e"),
    "excel hint": lambda f: "sep=;\r\n" + f.to_csv(sep=";"),
    "bom": lambda f: f.to_csv().encode("utf-8-sig"),
    "utf-16": lambda f: f.to_csv(sep="\t").encode("utf-16"),
    "utf-32": lambda f: f.to_csv().encode("utf-32"),
    "crlf": lambda f: f.to_csv(lineterminator="\r\n"),
    "cr": lambda f: f.to_csv(lineterminator="\r"),
    "gzip": lambda f: gzip.compress(f.to_csv().encode()),
    "title": lambda f: "Results\n\n" + f.to_csv(),
    "title with commas": lambda f: "Results, May, final\n" + f.to_csv(),
    "padded title": lambda f: "My results,,,\n,,,\n" + f.to_csv(),
    "two-cell titles": lambda f: "Exported,12 May,,\nk,5,,\n" + f.to_csv(),
    "title of as many words": lambda f: "All of my results\n" + f.to_csv(sep=" ", na_rep="NA"),
    "blank lines": lambda f: "\n" + f.to_csv(lineterminator="\n\n"),
    "blank rows": lambda f: f.to_csv().replace("\ns9,", "\n,,,\ns9,") + ",,,\n,,,\n",
    "late blank row": lambda f: f.to_csv() + ",,,\n",
    "trailing separators": lambda f: f.to_csv().replace("\n", ",,\n"),
    "trailing separators under the header": lambda f: f.to_csv().replace("\n", ",\n").replace(",\n", "\n", 1),
    "empty margin": lambda f: "".join(f",{line}\n" for line in f.to_csv().splitlines()),
    "stray spaces": lambda f: f.to_csv().replace(",", " , ").replace("\n", " \n"),
    "write.csv": lambda f: '"",' + r_table(f, ","),
    "write.table": r_table,
    "write.table with tabs and a title": lambda f: "Results\n" + r_table(f, "\t"),
    "pandas index": lambda f: f.reset_index().to_csv(),
    "pandas index twice": lambda f: f.reset_index().reset_index(names="Unnamed: 0").to_csv(),
    "ids last": lambda f: f.assign(barcode=f.index).to_csv(index=False),
    "ids under any name": lambda f: f.to_csv(index_label="gene"),
    "parquet": lambda f: f.to_parquet(),
    **{
        f"missing as {mark}": lambda f, m=mark: f.to_csv(na_rep=m) for mark in ["NA", "nan", "#N/A", "?", "."]
    },
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_clean_table(clean, form):
    data = SAVED_AS[form](clean)
    frame = cg.read_labels(io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    assert list(frame.index) == list(clean.index)
    assert list(frame.columns) == NAMES
    assert cells(frame) == cells(clean)
    assert all(dtype == "category" for dtype in frame.dtypes)


@pytest.mark.parametrize("title", ["", "My results\n", "# seed 3\n"])
@pytest.mark.parametrize("index", [True, False])
def test_without_a_header_no_sample_is_lost(clean, index, title):
    assert cells(read(title + clean.to_csv(header=False, index=index))) == cells(clean)


@pytest.mark.parametrize("index", [True, False])
def test_numbered_columns_of_pandas_are_a_header(clean, index):
    assert cells(read(clean.set_axis(range(3), axis=1).reset_index(drop=True).to_csv(index=index))) == cells(
        clean
    )


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, r_table])
def test_transposed(clean, save):
    frame = read(save(clean.T), transpose=True)
    assert (list(frame.index), list(frame), cells(frame)) == (list(clean.index), NAMES, cells(clean))


def test_workbook(clean, tmp_path):
    path = tmp_path / "labels.xlsx"
    clean.to_excel(path, startrow=2, startcol=1)
    book = openpyxl.load_workbook(path)
    book.active["A1"] = "My results"
    book.create_sheet("empty")
    book.save(path)
    frame = cg.read_labels(path)
    assert (list(frame.index), list(frame), cells(frame)) == (list(clean.index), NAMES, cells(clean))

    book["empty"]["A1"] = "notes"
    book.save(path)
    with pytest.raises(ValueError, match="Choose one with sheet="):
        cg.read_labels(path)
    assert cells(cg.read_labels(path, sheet="Sheet1")) == cells(clean)


def test_array_has_neither_header_nor_ids(tmp_path):
    array = np.array([[0, 1, 2], [1, 1, 2], [2, 0, 0], [3, 0, 0], [4, 1, np.nan]])
    np.save(tmp_path / "a.npy", array)
    assert cells(cg.read_labels(tmp_path / "a.npy")) == cells(pd.DataFrame(array))
    np.testing.assert_array_equal(cg.read_features(tmp_path / "a.npy", transpose=True), array.T)


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[{}, 1]], dtype=object))
    with pytest.raises(ValueError, match="array of numbers or strings"):
        cg.read_labels(tmp_path / "a.npy")


def test_missing_extra_says_what_to_install(clean, monkeypatch, tmp_path):
    clean.to_excel(tmp_path / "labels.xlsx")
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match=r"pip install python-calamine.*'files' extra"):
        cg.read_labels(tmp_path / "labels.xlsx")


@pytest.mark.parametrize("name", ["é", "×", "€", "Müller", "µ°", "–"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_short_texts_keep_their_accents(name, encoding):
    data = f"id,a\n{name}0,1\n€1,1\n".encode(encoding)
    assumed = pytest.warns(cg.ConsensusWarning, match="Windows-1252 was assumed.*encoding=")
    with assumed if encoding == "cp1252" else nullcontext():
        assert list(cg.read_labels(io.BytesIO(data)).index) == [f"{name}0", "€1"]
    assert list(cg.read_labels(io.BytesIO(data), encoding=encoding).index) == [f"{name}0", "€1"]


def test_only_whole_numbers_are_normalised():
    typed = ["1", "1.0", "1.1", "1.10", "01", "1e+05", "1E5", "9223372036854775809", "9223372036854775808"]
    frame = read("id,a\n" + "".join(f"s{row},{label}\n" for row, label in enumerate(typed)), columns="a")
    assert list(frame["a"]) == [1, 1, "1.1", "1.10", "01", 100_000, "1E5", 2**63 + 1, 2**63]


def test_signs_are_labels_among_words():
    assert cells(read("id,a,b\nx,+,1\ny,-,-\nz,NA,1\n")) == [["+", 1], ["-", None], [None, 1]]


def test_missing_replaces_minus_one():
    text = "id,a\nw,-1\nx,0\ny,NA\nz,0.0\n"
    assert cells(read(text)) == [[-1], [0], [None], [0]]
    assert cells(read(text, missing=0)) == [["−1"], [None], [None], [None]]
    assert cells(read(text, missing=["-1"])) == [[None], [0], [None], [0]]


METADATA = ",n_genes,mito,sample,leiden_0.5,leiden_1,cell_type\n" + "".join(
    f"AAC-{row},{900 + row},{row / 7:.3f},p{row % 2},{row % 2},{row % 3},{'TB'[row % 2]}\n"
    for row in range(12)
)


def test_columns_by_pattern_and_truth():
    table = cg.read_table(io.StringIO(METADATA), columns="leiden_*", truth="cell_type")
    assert list(table.frame) == ["leiden_0.5", "leiden_1"]
    assert table.truth.to_dict() == {f"AAC-{row}": "TB"[row % 2] for row in range(12)}
    assert table.summary == (
        "Read 12 samples × 2 partitions from input "
        "(header in line 1, ids from column 1, truth from 'cell_type'). "
        "Columns used: 'leiden_0.5', 'leiden_1'."
    )
    assert list(read(METADATA, columns="sample, leiden_1")) == ["sample", "leiden_1"]
    assert list(read(METADATA, columns=["*_type", "leiden_1"], truth="cell_type")) == ["leiden_1"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("id,a,b\n", {}, "no samples"),
        ("id,a,b\nx,1,1\n\ny,1\nz,1,1\n", {}, "Line 4 has 2 cell"),
        ("id,a,b\nx,1,1\ny,1,1,1\nz,1,1\n", {}, "Line 3 has 4 cell"),
        ("s1,1\ns2,1,1\ns3,0,1\ns4,1,0\n", {}, "Line 1 has 2 cell"),
        ("1,0\n1,1,1\n0,0,1\n1,1,0\n", {}, "Line 1 has 2 cell"),
        ("id,a\nx,1\ny,1\nx,2\n", {}, "'x' in line 4 is a duplicate of that in line 2"),
        ("gene,a\nv,1\nw,1\nx,1\ny,1\nx,2\n", {}, "duplicate"),
        ("id,a\nx,1\n,1\n", {}, "id in line 3 is empty"),
        ("gene,a\nv,T\n,B\nx,NK\ny,T\nz,T\n", {}, "id in line 3 is empty"),
        ("id,a\nx,T\nid,a\ny,B\nz,T\n", {}, "'id' in line 3 is a duplicate"),
        ('id,a\nx,"1\ny,1\nz,2\n', {}, "Line 2 .* not closed"),
        ("a,b\n1,1\n,\n1,2\n", {}, "Line 3 is empty"),
        ("a\n1\n\n1\n", {}, "Line 3 is empty"),
        ("a,b,c\n1,1,1\na,b,c\n1,2,1\n", {}, "header comes again in line 3"),
        ("2,3,4\n0,0,0\n1,3,1\n0,0,1\n1,3,0\n", {}, "header or a sample"),
        ("0,1\n0,1\n1,0\n1,0\n", {}, "header or a sample"),
        ("id,a\nx,1\ny,1\nTotal,2\n", {}, "line 4, looks like a total"),
        ("id,a\nx,1\ny,1\nMade in May,\n", {}, "line 4, looks like a total or a note"),
        ("id,a,a\nx,1,1\ny,1,1\n", {}, "2 columns are named 'a'"),
        ("id\nx\ny\n", {}, "No column is left"),
        ("a,b\0\n1,1\n", {}, "neither text"),
        (METADATA, {}, "'n_genes' holds a different value for each sample"),
        (METADATA, {"columns": "m*"}, "'mito' holds measurements"),
        (METADATA, {"columns": "louvain*"}, "No column matches 'louvain"),
        (METADATA, {"truth": "type"}, "no truth column 'type'"),
        (METADATA, {"id_column": "x"}, "no column 'x'"),
        (METADATA, {"delimiter": "::"}, "one plain character"),
    ],
)
def test_damage_and_doubt_are_named(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({300: "s300,1"}, "Line 302 has 2 cell"),
        ({300: "s300,1,1,1"}, "Line 302 has 4 cell"),
        ({300: "s300,1", 310: "s310,1,1,1"}, "Line 302 has 2 cell"),
        ({300: "s300,1", 310: '"s,310",1,1'}, "Line 302 has 2 cell"),
        ({300: "s7,1,1"}, "line 302 is a duplicate of that in line 9"),
        ({250: "", 300: "s7,1,1"}, "line 302 is a duplicate of that in line 9"),
    ],
)
def test_damage_far_down_is_reported_with_its_line(damage, message):
    rows = [damage.get(row, f"s{row},{row % 2},{row % 3}") for row in range(400)]
    with pytest.raises(ValueError, match=message):
        read("\n".join(["id,a,b", *rows]))


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("0.5,1.0,1.5\n0,1,1\n0,1,2\n1,0,1\n1,0,2\n", (4, 3)),
        ("2,3,4\n0,0,0\n0,0,0\n1,1,1\n1,1,1\n", (4, 3)),
        ("s1,0,1\ns2,1,0\ns3,1,0\ns4,2,2\ns5,2,2\n", (5, 2)),
        (",1,1\n0,1,1\n0,0,0\n1,0,0\n", (4, 3)),
        ("1,,\n1,1,1\n0,0,0\n1,1,0\n", (4, 3)),
        ("Cluster 1\nCluster 2\nCluster 1\nCluster 2\n", (4, 1)),
        ("label\nT cell\nB cell\nT cell\n", (3, 1)),
        ('"1" "2" "3"\n"1" 1 1 2\n"2" 1 1 2\n"3" 2 2 1\n', (3, 3)),
    ],
)
def test_unusual_first_rows(text, shape):
    assert read(text).shape == shape


def test_options_settle_doubt():
    text = "2,3,4\n0,0,0\n1,3,1\n0,0,1\n1,3,0\n"
    assert (len(read(text, header=True)), len(read(text, header=False))) == (4, 5)
    text = "a,b\n" + "".join(f"{row % 2},{row}\n" for row in range(6))
    assert list(read(text, id_column="b")) == ["a"]
    assert list(read(text, id_column=False)) == ["a", "b"]


@pytest.mark.parametrize(
    "call", [lambda: cg.read_labels([[0, 1]]), lambda: read("a", sep=","), lambda: read("a", header=0)]
)
def test_wrong_arguments(call):
    with pytest.raises(TypeError):
        call()


@pytest.fixture
def read_files(tmp_path):
    def read_files(*texts, **options):
        paths = [tmp_path / f"{name}.csv" for name in "abc"[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return cg.read_table(paths, **options)

    return read_files


def test_files_are_joined_by_id(read_files):
    table = read_files("id,k\nx,1\ny,2\n", "id;k;m\nz;5;7\nx;6;7\n", "id,t\ny,T\nx,B\nq,B\n", truth="t")
    assert list(table.frame.index[:3]) == ["x", "y", "z"]
    assert list(table.frame) == ["a:k", "b:k", "m"]
    assert cells(table.frame)[:3] == [[1, 6, 7], [2, None, None], [None, 5, 7]]
    assert table.truth.dropna().to_dict() == {"x": "B", "y": "T", "q": "B"}


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("id,a\nx,1\ny,1\n", "b\n1\n1\n", "Only one"),
        ("a\n1\n1\n1\n", "b\n1\n1\n", "differ in length"),
        ("id,a\n007,1\n008,1\n", "id,b\n7,1\n8,1\n", "shares no sample id"),
        (",a\n0,1\n1,1\n", ",b\n1,1\n2,1\n", "from 0 and one from 1"),
    ],
)
def test_doubtful_joins_are_refused(read_files, first, second, message):
    with pytest.raises(ValueError, match=message):
        read_files(first, second)


@pytest.mark.parametrize("n_samples", [10, 450])
@pytest.mark.parametrize(
    "style", [{}, {"sep": ";", "decimal": ","}, {"decimal": ","}, {"header": False}, {"na_rep": "?"}]
)
@pytest.mark.parametrize("index", [True, False])
def test_features(n_samples, style, index):
    values = np.random.default_rng(1).normal(size=(n_samples, 3))
    values[4, 1] = values[-1, 2] = np.nan
    frame = pd.DataFrame(values, [f"{row:03}" for row in range(n_samples)], ["x", "y", "z"])
    found = cg.read_features(io.StringIO(frame.to_csv(index=index, **style)))
    np.testing.assert_allclose(found, values, rtol=1e-12)
    assert list(found.index) == (list(frame.index) if index else list(range(n_samples)))


def test_feature_doubts():
    def features(text, **options):
        return cg.read_features(io.StringIO(text), **options).to_numpy().ravel().tolist()

    assert features("id;x\na;1,234\nb;2,500\n", decimal=",") == [1.234, 2.5]
    assert features("id;x\na;1,234\nb;2,500.5\n", decimal=".") == [1234, 2500.5]
    assert features("x,kind\n1.5,a\n2.5,a\n", truth="kind") == [1.5, 2.5]
    assert np.isnan(features("x\n1.5\n-999.0\n", missing=-999)[1])
    with pytest.raises(ValueError, match="decimals or thousands"):
        features("id;x\na;1,234\nb;2,500\n")
    with pytest.raises(ValueError, match="'1_0' in line 3, column 'x', is not a number"):
        features("id,x\na,1\nb,1_0\n")
    with pytest.raises(ValueError, match="header or a sample"):
        features("400,410,425\n0.1,0.2,0.3\n0.4,0.5,0.6\n")


@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize("form", ["csv", "tsv", "floats", "parquet", "write.csv", "padded title", "crlf"])
def test_a_column_left_empty_by_a_failed_run(clean, form, position):
    clean[NAMES[position]] = pd.array([pd.NA] * len(clean), "Int64")
    data = SAVED_AS[form](clean)
    table = cg.read_table(io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    assert (list(table.frame), cells(table.frame)) == (NAMES, cells(clean))
    assert f"no labels in {NAMES[position]!r}" in table.summary


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("id a b c\nx 0  0\ny 0  0\nz 1  1\n", "a b c"),
        ("a\tb\tc\nx\t0\t0\t\ny\t0\t0\t\nz\t1\t1\t\n", "a b c"),
        ("0.5,1.0,1.5\n,0,0\n,0,0\n,1,1\n", "0.5 1.0 1.5"),
    ],
)
def test_an_empty_column_shifts_no_name(text, names):
    frame = read(text)
    assert list(frame) == names.split()
    assert cells(frame.dropna(axis=1)) == [[0, 0], [0, 0], [1, 1]]


def test_labels_merged_over_several_rows(tmp_path):
    book = openpyxl.Workbook()
    rows = [
        ["My results"],
        ["id", "a", "b"],
        ["w", "T", 1],
        ["x", None, 2],
        ["y", None, None],
        ["z", 3, None],
    ]
    for row in rows:
        book.active.append(row)
    for merged in ["A1:C1", "B3:B5", "C4:C5", "B6:C6"]:
        book.active.merge_cells(merged)
    book.save(tmp_path / "merged.xlsx")
    assert cells(cg.read_labels(tmp_path / "merged.xlsx")) == [["T", 1], ["T", 2], ["T", 2], [3, 3]]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_quoted_cell_may_hold_line_breaks_and_commas(ending):
    text = 'id,a\nx,"T,\nearly, naive"\ny,"T,\nearly, naive"\nz,B\n'.replace("\n", ending)
    assert cells(read(text)) == [[f"T,{ending}early, naive"]] * 2 + [["B"]]
    with pytest.raises(ValueError, match="'x' in line 7 is a duplicate of that in line 2"):
        read(text + "x,B")
    with pytest.raises(ValueError, match="Line 7 has 3 cell"):
        read(text + "w,B,B")


@pytest.mark.parametrize("n_jobs", [1, -1])
def test_a_file_of_many_blocks(n_jobs):
    rows = [f'"s\n{row}",{row % 3}.10,{row % 3}.1' for row in range(300_000)]
    frame = cg.read_table(io.StringIO("\n".join(["id,a,b", *rows])), n_jobs=n_jobs).frame
    assert (len(frame), frame.index[-1], cells(frame[-1:])) == (300_000, "s\n299999", [["2.10", "2.1"]])
    for damage, message in [("x,1", "Line 400002 has 2 cell"), ('"x,1,1', "Line 400002 .* not closed")]:
        text = "\n".join(["id,a,b", *rows[:200_000], damage, *rows[200_000:]])
        with pytest.raises(ValueError, match=message):
            cg.read_table(io.StringIO(text), n_jobs=n_jobs)


@pytest.mark.parametrize("before", [2**19 - 2, 2**19 - 1, 2**19])
def test_a_line_break_in_a_cell_where_a_block_ends(before):
    text = "a,b\n" + "0,0\n" * (before - 1) + '1,"\n1,"\n' + "0,0\n" * 9
    frame = read(text, header=True)
    assert (len(frame), cells(frame[-10:-9])) == (before + 9, [[1, "1,"]])


@pytest.mark.parametrize("style", [{}, {"na_rep": "?"}, {"sep": ";", "decimal": ","}])
def test_features_keep_every_digit(style):
    values = np.random.default_rng(0).normal(size=(40_000, 3)) * [1, 1e-12, 1e12]
    values[7, 1] = np.nan
    text = pd.DataFrame(values, columns=list("xyz")).to_csv(index=False, **style)
    np.testing.assert_array_equal(cg.read_features(io.StringIO(text)), values)


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("t.csv", {"sheet": "Sheet1"}),
        ("t.csv", {"decimal": ","}),
        ("t.xlsx", {"delimiter": ";"}),
        ("t.xlsx", {"encoding": "cp1251"}),
        ("t.parquet", {"sheet": "Sheet1"}),
        ("t.parquet", {"header": False}),
        ("t.npy", {"header": True}),
        ("t.npy", {"id_column": "1"}),
    ],
)
def test_an_option_without_effect_is_refused(name, option, tmp_path):
    frame, path = pd.DataFrame({"a": [0, 0, 1], "b": [0, 0, 1]}), tmp_path / name
    save = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    save.get(path.suffix, lambda path: np.save(path, frame))(path)
    with pytest.raises(ValueError, match=r"Leave (it )?out") as refusal:
        cg.read_labels(path, **option)
    assert f"{next(iter(option))}=" in str(refusal.value)
    assert cells(cg.read_labels(path)) == cells(frame)


def test_an_option_need_suit_only_one_of_several_files(clean, tmp_path):
    clean.to_excel(tmp_path / "a.xlsx")
    clean.to_csv(tmp_path / "b.csv")
    assert cg.read_labels([tmp_path / "a.xlsx", tmp_path / "b.csv"], sheet="Sheet1").shape == (len(clean), 6)


def test_columns_of_joined_files_go_by_either_name(read_files):
    texts = "id,k,m\nx,1,1\ny,2,2\n", "id,k\nx,3\ny,4\n", "id,k\nx,T\ny,B\n"
    table = read_files(*texts, truth="c:k")
    assert (list(table.frame), list(table.truth)) == (["a:k", "m", "b:k"], ["T", "B"])
    assert cells(read_files(*texts, columns="b:k,a:m").frame) == [[1, 3], [2, 4]]
    assert list(read_files(*texts, columns="a:*").frame) == ["k", "m"]


LONG = "run,cell,cluster,kind\nr1,007,1.1,T\nr1,7,1.10,B\nr2,7,0,B\nr2,x,0,B\n"


def test_long_tables():
    table = cg.read_table(io.StringIO(LONG), long=("cell", "run", "cluster"), truth="kind")
    assert (list(table.frame.index), list(table.frame)) == (["007", "7", "x"], ["r1", "r2"])
    assert cells(table.frame) == [["1.1", None], ["1.10", 0], [None, 0]]
    assert list(table.truth) == ["T", "B", "B"]
    assert list(read(LONG, long=["cell", "run", "cluster"], truth="r1")) == ["r2"]
    assert list(read(LONG, long=("cell", "run", "cluster"), columns="*1")) == ["r1"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LONG + "r1,7,2,B\n", {}, "'r1' labels '7' in line 3 and again in line 6"),
        (LONG + ",7,2,B\n", {}, "in line 6 is empty"),
        (LONG + "r3,7,2,T\n", {"truth": "kind"}, "line 6 had another 'kind'"),
        (LONG, {"long": ("cell", "run", "label")}, "no column 'label'"),
        (LONG, {"long": ("cell", "run")}, "three column names"),
        (LONG, {"id_column": "cell"}, "Leave out id_column"),
    ],
)
def test_faults_of_long_tables(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **{"long": ("cell", "run", "cluster"), **options})


@pytest.mark.parametrize("stated", [None, True, False])
def test_header_may_describe_a_transposed_file_either_way(stated):
    named_runs, named_samples = (
        "km,0,0,1,1\nward,1,1,0,0\npam,0,0,1,1\n",
        "w,x,y,z\n0,0,1,1\n1,1,0,0\n0,0,1,1\n",
    )
    for text in (named_runs, named_samples.replace("w,x,y,z", "s1,s2,s3,s4")):
        if stated is not False or text is named_runs:
            assert cells(read(text, transpose=True, header=stated)) == [[0, 1, 0]] * 2 + [[1, 0, 1]] * 2


@pytest.mark.parametrize("position", [0, 1])
@pytest.mark.parametrize(
    "spell", ["${}".format, "{} kg".format, "1 {}".format, lambda n: n if n > 100 else "oops"]
)
def test_badly_spelled_features_do_not_pass_for_ids(spell, position):
    frame = pd.DataFrame({"x": np.linspace(0.5, 2, 8)})
    frame.insert(position, "y", [spell(100 + 7 * row) for row in range(8)])
    with pytest.raises(ValueError, match="column 'y', is not a number"):
        cg.read_features(io.StringIO(frame.to_csv(index=False)))


def test_blank_lines_are_no_samples_in_a_table_without_ids():
    assert cells(read("a,b\n\n0,0\n \n0,0\r\n\r\n1,1\n\n")) == [[0, 0], [0, 0], [1, 1]]


@pytest.mark.parametrize("index", [True, False])
def test_a_row_of_types_is_no_sample(clean, index):
    header, *rows = clean.assign(ward="T").to_csv(index=index).splitlines()
    types = "TYPE," * index + "group,group,numeric"
    with pytest.raises(ValueError, match=r"Line 2 .* second header"):
        read("\n".join([header, types, *rows]))
    assert len(read("\n".join([header, *rows, types]))) == len(clean) + 1


def test_a_first_sample_may_be_noise():
    labels = ["noise", 0, 0, 1, 1, "noise", 1]
    assert len(read(pd.DataFrame({"a": labels, "b": labels}).to_csv())) == 7


def test_a_sample_with_a_gap_is_no_title():
    assert list(read("id,a\ns0,T\ns1,\nctrl,B\ns3,NK\ns4,T\n").index) == ["s0", "s1", "ctrl", "s3", "s4"]


def test_wide_digits_and_spreadsheet_errors_make_no_clusters_of_their_own():
    labels = cg.read_labels(io.StringIO("id,a\nu,12\nv,\uff11\uff12\nw,#DIV/0!\nx,-\ny,3\n"))["a"]
    assert (labels.cat.categories.tolist(), labels.cat.codes.tolist()) == ([3, 12], [1, 1, -1, -1, 0])


def test_whole_numbers_that_all_differ_could_be_ids_or_a_feature(tmp_path):
    frame = pd.DataFrame({"badge": np.arange(12) ** 2 + 100, "weight": np.arange(12) / 7})
    frame.to_csv(path := tmp_path / "features.csv", index=False)
    with pytest.raises(ValueError, match="id_column='badge' if it holds the ids, or id_column=False"):
        cg.read_features(path)
    assert list(cg.read_features(path, id_column="badge")) == ["weight"]
    assert list(cg.read_features(path, id_column=False)) == ["badge", "weight"]
    frame.assign(count=frame["badge"] * 3).to_csv(path, index=False)
    assert list(cg.read_features(path)) == ["badge", "weight", "count"]
    frame.assign(patient_no=frame.pop("badge")).to_csv(path, index=False)
    assert list(cg.read_features(path)) == ["weight"]
