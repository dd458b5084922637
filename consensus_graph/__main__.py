"""Run the command line as ``python -m consensus_graph``."""

from consensus_graph.cli import main

if __name__ == "__main__":
    main(prog_name="consensus-graph")
