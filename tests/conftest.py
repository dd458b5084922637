import gc
import os

# Tests run in several processes, and idle BLAS threads would take the cores from them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# With all the libraries loaded, the usual collections would take a tenth of the time.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()
