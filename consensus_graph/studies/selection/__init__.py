"""`select_k`: whether there are clusters, and how many."""
