"""`compare`: a grid of methods and partitioners on one ensemble."""
