"""`benchmark`: the grid of `compare` on many data sets, with rank tests."""
