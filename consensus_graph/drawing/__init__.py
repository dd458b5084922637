"""A graph as it is shown: its nodes and edges as tables, with a consensus, colours and positions."""
