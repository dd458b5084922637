"""Graphs and hypergraphs for other programs. `WeightedGraph.write` and `Hypergraph.write` lead here."""
