"""Networks as their owners save them."""

import gzip
import io
import re
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite

import consensus_graph as cg

KARATE, NOVEL = nx.karate_club_graph(), nx.les_miserables_graph()
PLAIN, WEIGHTED = {"1-2": 1, "2-3": 1, "1-3": 1}, {"1-2": 2, "2-3": 0.5, "1-3": 1}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, **options):
    return cg.read_network(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def edges(graph, weighted=True):
    if isinstance(graph, nx.Graph):
        triples = graph.edges(data="weight", default=1)
    else:
        found = graph.edges()
        triples = zip(graph.names[found.row], graph.names[found.col], found.data, strict=True)
    return {"-".join(sorted([str(u), str(v)])): weight if weighted else 1 for u, v, weight in triples}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2\n2 3\n3 1", PLAIN),
        ("  1   2 \r\n\r\n2\t3\r\n# the last\r\n3 1 \r\n", PLAIN),
        ("# Nodes: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n", PLAIN),
        ("# FromNodeId\tToNodeId\tSign\n1\t2\t1\n2\t3\t-1\n3\t1\t1\n", PLAIN),
        ("#my graph\n1 2\n#2 4\n2 3\n3 1\n", PLAIN),
        ("1 2 {}\n2 3 {'kind': 'a b'}\n3 1 {}\n", PLAIN),
        ("1,2,friend\n2,3,foe\n3,1,friend\n", PLAIN),
        ("from,to,year\n1,2,2001\n2,3,2002\n3,1,2001\n", PLAIN),
        ("caller;callee\n1;2\n2;3\n3;1\n", PLAIN),
        ("wer;wen\n1;2\n1;3\n", {"1-2": 1, "1-3": 1}),
        ("# 2 edges\n0\t1\n1\t2\n", {"0-1": 1, "1-2": 1}),
        ("1,2.0\n2,3.0\n3,1.0\n", PLAIN),
        ('"V1" "V2"\n"1" 1 2\n"2" 2 3\n"3" 3 1\n', PLAIN),
        ("Calls in May\n\nsource,target\n1,2\n2,3\n3,1\n", PLAIN),
        ("% sym positive\n% 3 3 3\n1 2 2 5\n2 3 .5 6\n3 1\t1 7\n", WEIGHTED),
        ("1 2 2 1262304000\n2 3 .5 1262304900\n3 1 1 1262304100\n", WEIGHTED),
        ("1 2 {'a': 1, 'weight': 2}\n2 3 {'weight': np.float64(0.5), 'b': 'c, d'}\n3 1 {}\n", WEIGHTED),
        ("1 2 1.5\n2 3 0.5\n3 1 1\n2 1 0.5\n", WEIGHTED),
        ("1 2 2,0\n2 3 0,5\n3 1 1,0\n", WEIGHTED),
        ("Source,Target,Type,Id,Label,Weight\n1,2,Mixed,0,,2\n2,3,Mixed,1,,.5\n3,1,Mixed,2,,1\n", WEIGHTED),
        ("weight,target,source\n2,1,2\n.5,2,3\n1,3,1\n", WEIGHTED),
        ("protein1 protein2 fusion combined_score\n1 2 0 2\n2 3 9 .5\n3 1 0 1\n", WEIGHTED),
        ('"","V1","V2","V3"\n"1",1,2,2\n"2",2,3,0.5\n"3",3,1,1\n', WEIGHTED),
        (",0,1,2\n0,1,2,2\n1,2,3,0.5\n2,3,1,1\n", WEIGHTED),
        ("\ufeffsource;target;weight;\r\n1;2;2;\r\n2;3;0,5;\r\n3;1;1;\r\n;;;\r\n", WEIGHTED),
        ("a\tb\nb c\n", {"a-b": 1, "b-c": 1}),
        ("V1,V2\nann,bob\n", {"ann-bob": 1}),
        ("a b\n", {"a-b": 1}),
        ("a b\nc d\n", {"a-b": 1, "c-d": 1}),
        ("0 1\n1 2\n", {"0-1": 1, "1-2": 1}),
        ("0,1\nx,y\n", {"x-y": 1}),
        ("node1 node2\nnode3 node4\n", {"node1-node2": 1, "node3-node4": 1}),
        ("node1 node2\nann bob\n", {"ann-bob": 1}),
        ("#node1\tnode2\tscore\nTP53\tMDM2\t0.9\n", {"MDM2-TP53": 0.9}),
        ("#py #go\nann #py\n#go ann\n", {"#go-#py": 1, "#py-ann": 1, "#go-ann": 1}),
        ("New York\tLos Angeles\nSan Jose\tNew York\n", {"Los Angeles-New York": 1, "New York-San Jose": 1}),
        ("% bip unweighted\n1 1\n1 2\n", {"left_1-right_1": 1, "left_1-right_2": 1}),
    ],
)
def test_edge_lists(text, expected):
    assert edges(read(text)) == expected


def test_names_are_the_ids_of_label_tables_in_order_of_appearance():
    names = read("7 007\nNA 7\n1e3 é\n").names
    assert names.tolist() == ["7", "007", "NA", "1e3", "é"]
    labels = cg.read_labels(io.StringIO("id,a,b\n2,0,0\n1,0,1\n3,1,1\n"))
    pd.testing.assert_index_equal(read("2 1\n1 3\n").names, labels.index)


def table(graph):
    return nx.to_pandas_edgelist(graph)


def by_igraph(graph):
    converted = igraph.Graph.TupleList(((str(u), str(v), w) for u, v, w in table(graph).values), weights=True)
    converted.es["weight"] = list(map(float, converted.es["weight"]))
    return converted


@pytest.mark.parametrize("graph", [KARATE, NOVEL], ids=["numbers", "words"])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("n.txt", nx.write_edgelist),
        ("n.txt.gz", nx.write_weighted_edgelist),
        ("n.graphml", nx.write_graphml),
        ("n.gml", nx.write_gml),
        ("n.ncol", lambda graph, path: by_igraph(graph).write(path)),
        ("i.graphml", lambda graph, path: by_igraph(graph).write(path)),
        ("i.gml", lambda graph, path: by_igraph(graph).write(path)),
        ("n.csv", lambda graph, path: table(graph).to_csv(path)),
        ("n.xlsx", lambda graph, path: table(graph).to_excel(path)),
        ("n.parquet", lambda graph, path: table(graph).to_parquet(path)),
    ],
)
def test_what_other_programs_write(graph, name, write):
    write(graph, name)
    assert edges(cg.read_network(name)) == edges(graph)
    assert edges(cg.read_network(name, weight=False)) == edges(graph, weighted=False)


@pytest.mark.parametrize("seed", range(20))
def test_no_edge_is_lost_and_no_header_gained(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnm_random_graph(30, rng.integers(3, 90), seed=seed)
    frame = table(graph).sample(frac=1, random_state=seed).map(rng.choice(["{}", "n{}", "ID_{:03}"]).format)
    expected = edges(nx.from_pandas_edgelist(frame))
    for header in (True, False):
        assert edges(read(frame.to_csv(index=False, header=header, sep=rng.choice([*",; \t"])))) == expected


@pytest.mark.parametrize(
    "graph", [nx.path_graph(30), nx.barabasi_albert_graph(3000, 3, 0), nx.davis_southern_women_graph()]
)
def test_whole_weights_are_not_taken_for_nodes_or_labels(graph):
    frame = table(graph).assign(weight=np.random.default_rng(0).integers(1, 20, graph.size()))
    expected = edges(nx.from_pandas_edgelist(frame, edge_attr="weight"))
    assert edges(read(frame.to_csv(index=False, header=False))) == expected


@pytest.mark.parametrize("name", ["g.csv", "g.tsv.gz", "g.graphml"])
@pytest.mark.parametrize("weight", [0.25, 0])
def test_own_exports_come_back(name, weight):
    names, matrix = ["alone", "# 1", "=A1", "NA", "007", 'a, "b"'], np.zeros((6, 6))
    matrix[1:, 1:] = weight * (1 - np.eye(5))
    cg.WeightedGraph.from_adjacency(matrix, names=names).write(name, positions=False)
    network = cg.read_network(name)
    assert network.names.tolist() == names
    np.testing.assert_array_equal(network.to_dense(), matrix)


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml])
def test_directed_parallel_and_isolated(write):
    graph = nx.MultiDiGraph([("é&", "b", {"weight": 2}), ("é&", "b", {"weight": 0.5}), ("b", "é&")])
    graph.add_node("alone")
    write(graph, "n")
    network = cg.read_network("n")
    assert (network.names.tolist(), edges(network)) == (["é&", "b", "alone"], {"b-é&": 3.5})


def test_gml_with_values_and_labels_that_repeat():
    text = 'Creator "x"\ngraph\n[ node [ id 4 label "a" ] node [ id 9 label "a" ]\n'
    assert edges(read(text + "edge [ source 4 target 9 value 1e-05 ] ]")) == {"4-9": 1e-5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# c\n1 2\n\n3\n2 3\n", "Line 4 ('3') has 1 cell"),
        ("3\n1 2\n2 3\n3 1\n", "Line 1 ('3') has 1 cell"),
        ("1 2\n2 3 4\n3 1\n", "Line 2 ('2 3 4') has 3 cell"),
        ("a,b\nb,\nc,a\n", "Line 2 ('b,') lacks a node"),
        ("% c\na b 1\nb c -2\n", "Line 3 ('b c -2') has a negative weight"),
        ("a b {'weight': -2}\n", "Line 1 (\"a b {'weight': -2}\") has a negative weight"),
        ("a b oops\nb c 2\nc a 1\n", "Line 1 ('a b oops') has a weight that is not a number"),
        ("a,b,1\nb,c,\n", "Line 2 ('b,c,') has no weight"),
        ("a b 1\nb c inf\n", "Line 2 ('b c inf') has an infinite weight"),
        ("My network\nsource target\n1 2\n2 3\n", "could be a header"),
        ("from,to,weight\na,b,1\nfrom,to,weight\n", "Line"),
        ("source,target\n", "no edges"),
        ("# nothing\n", "nothing in it"),
        ("a\nb\n", "needs two nodes"),
        ("0 1 1\n1 0 1\n1 1 0\n", "adjacency matrix"),
        ("node,class\na,1\nb,1\nc,2\n", "table of labels"),
        ("0.1,2.5\n0.3,1.5\n", "measurements"),
        ("<graphml><graph>", "line 1"),
        ("graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 3"),
        ("graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight -1 ] ]", "'1' and '2'"),
        ('{"nodes": [], "links": []}', "neither an edge list"),
        (gzip.compress(b"1 2\n", mtime=0)[:-4], "gzip"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("who whom\nann bob\nbob eve\n", {"header": True}, {"ann-bob": 1, "bob-eve": 1}),
        ("kim lou\nann bobby\n", {"header": False}, {"kim-lou": 1, "ann-bobby": 1}),
        ("3 3\n1 2\n2 3\n3 1\n", {"header": True}, PLAIN),
        ("0,1\n0,1\n0,2\n1,2\n2,3\n", {"header": True}, {"0-1": 1, "0-2": 1, "1-2": 1, "2-3": 1}),
        ("0,1\n1,2\n2,3\n3,1\n", {"header": True}, PLAIN),
        ("0\t1\n1\t2\n", {"header": False}, {"0-1": 1, "1-2": 1}),
        ("user,item\n1,1\n1,2\n", {"bipartite": True}, {"item_1-user_1": 1, "item_2-user_1": 1}),
        ("wer;wen\n1;2\n2;3\n3;1\n", {"bipartite": False}, PLAIN),
        ("1 2 1262304000\n2 3 1262304900\n3 1 1262304100\n", {"weight": False}, PLAIN),
        ("1 2 2019\n2 3 2020\n3 1 2019\n", {"weight": False}, PLAIN),
        ("1 2 1\n2 3 -1\n3 1 1\n", {"weight": False}, PLAIN),
        ("from,to,distance\n1,2,5\n2,3,6\n3,1,7\n", {"weight": False}, PLAIN),
        ("from,to,calls\n1,2,2\n2,3,.5\n3,1,1\n", {"weight": "calls"}, WEIGHTED),
        ("a pp b\nb pp c\n", {"ends": ("1", "3")}, {"a-b": 1, "b-c": 1}),
        ("a;b;1,500\nb;c;2,250\n", {"decimal": ","}, {"a-b": 1.5, "b-c": 2.25}),
    ],
)
def test_doubt_has_a_way_out(text, options, expected):
    with pytest.raises(ValueError, match=f"{next(iter(options))}="):
        read(text)
    assert edges(read(text, **options)) == expected


LABELS = pd.DataFrame(np.random.default_rng(0).integers(3, size=(60, 3)))


@pytest.mark.parametrize(
    "write",
    [
        lambda path: nx.write_pajek(KARATE, path),
        lambda path: nx.write_gexf(KARATE, path),
        lambda path: nx.write_adjlist(KARATE, path),
        lambda path: mmwrite(path, nx.to_scipy_sparse_array(KARATE)),
        lambda path: np.savetxt(path, nx.to_numpy_array(KARATE)),
        lambda path: nx.to_pandas_adjacency(KARATE).to_csv(path),
        lambda path: nx.to_pandas_adjacency(NOVEL).to_csv(path),
        lambda path: table(KARATE).iloc[:, :2].to_csv(path, header=False),
        lambda path: LABELS.to_csv(path),
        lambda path: LABELS.to_csv(path, index=False, header=False),
        lambda path: LABELS[0].to_csv(path, header=False),
    ],
)
def test_other_files_are_refused(write):
    write("n.mtx")
    with pytest.raises(ValueError, match=r"^n\.mtx: "):
        cg.read_network("n.mtx")


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("cases/*.?sv")), ids=lambda p: p.name)
def test_label_tables_are_refused(path):
    with pytest.raises(ValueError, match=path.name):
        cg.read_network(path)


@pytest.mark.parametrize(
    ("text", "options"),
    [("1 2\n", {"sheet": "a"}), ("1 2\n", {"decimal": ","}), ("graph [ node [ id 1 ] ]", {"header": False})],
)
def test_an_option_without_effect_is_refused(text, options):
    with pytest.raises(ValueError, match="no effect"):
        read(text, **options)
