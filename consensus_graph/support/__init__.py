"""Small tools that know nothing of ensembles: compilation, threads, seeds, limits and errors."""
