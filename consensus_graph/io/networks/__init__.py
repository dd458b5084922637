"""Reading networks: edge lists, GraphML and GML."""
