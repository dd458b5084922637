"""Studies: comparing methods, measuring stability and choosing k."""
