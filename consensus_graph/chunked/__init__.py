"""Consensus of a table that is larger than memory, in a few passes over its chunks.

1. `counting`, `vocabulary`: which labels are there, and how often?
2. `subset`, `repeats`: draw rows, and then count how often each drawn row occurs.
3. The ordinary method runs on that weighted subset.
4. `placement`, `undrawn`: give every other row a stand-in, and count. `result` holds the lazy labels.

Each pass adds up whole numbers, and draws by a row's position in the whole table. So neither the
chunks nor the workers change the answer. `collections` makes chunks of Dask's tables, and `parquet` of files.
"""

from .collections import as_chunks
from .request import check_request
from .result import LazyResult
from .subset import draw_subset

__all__ = ["LazyResult", "as_chunks", "check_request", "draw_subset"]
