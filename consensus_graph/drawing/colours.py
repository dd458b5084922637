"""One colour per consensus cluster, the same in every export and figure."""

import colorsys

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

NO_CLUSTER = "#b4b9c1"
_FIRST = (
    *("#3b73b9", "#ee8a2b", "#3fa06b", "#d6494f", "#8d68bd"),
    *("#35b1c2", "#e57fb4", "#94664a", "#c4b42f", "#31476e"),
)
_GOLDEN = (5**0.5 - 1) / 2


def cluster_colours(labels: ArrayLike) -> NDArray[np.object_]:
    """The ``#rrggbb`` colour of each label from 0, and grey for -1."""
    codes, distinct = pd.factorize(np.asarray(labels))
    return np.array([_colour(int(label)) for label in distinct], dtype=object)[codes]


def channels(colours: pd.Series) -> dict[str, NDArray[np.int64]]:
    """The red, green and blue of ``#rrggbb`` colours, from 0 to 255."""
    codes, distinct = pd.factorize(colours)
    values = np.array([list(bytes.fromhex(colour[1:])) for colour in distinct])
    return dict(zip("rgb", values[codes].T, strict=True))


def _colour(label: int) -> str:
    if label < len(_FIRST):
        return NO_CLUSTER if label < 0 else _FIRST[label]
    # Steps of the golden ratio keep successive hues far apart, however many there are.
    rgb = colorsys.hls_to_rgb(label * _GOLDEN % 1, (0.68, 0.36, 0.52)[label % 3], 0.55)
    return "#" + bytes(round(255 * channel) for channel in rgb).hex()
