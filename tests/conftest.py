import os

# Tests run in several processes, and idle BLAS threads would take the cores from them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
