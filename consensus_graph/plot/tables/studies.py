"""Tables of comparisons, of stability and of the choice of k."""

import pandas as pd

from ...studies.comparison_table import summarise
from ...support.checks import check_choice


def comparison(table: pd.DataFrame, value: str = "anmi") -> pd.DataFrame:
    """The mean of a column of `compare`'s table, with methods (and k) in rows and partitioners in columns."""
    cells = summarise(table)
    check_choice("value", value, list(cells.iloc[:, 3:].select_dtypes("number")))
    keys = comparison_rows(cells)
    means = cells.astype({value: float}).set_index([*keys, "partitioner"])[value].unstack()
    return means.reindex(index=cells.set_index(keys).index.unique(), columns=cells["partitioner"].unique())


def comparison_rows(cells: pd.DataFrame) -> list[str]:
    """The columns that tell the rows of the comparison apart."""
    return ["method", "k"] if cells["k"].nunique() > 1 else ["method"]
