"""Bounds on the default method's work. They trade time for precision, and none was fitted to a score."""

# The members that every hyperedge is compared with.
REFERENCES = 40
# The size of the subset, per leaf of the tree.
ATOMS_PER_LEAF = 20
# The rounds in which atoms move to their likeliest cluster.
ROUNDS = 20
# The links between leaves that are always affordable.
LINKS = 8_000_000
