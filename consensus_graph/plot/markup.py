"""The parts of a report's page: figures, tables and users' text, which stays text."""

import base64
import html
import io
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
import pandas as pd

from ..support.files import FilePath, atomic_write
from .canvas import printable

MAX_ROWS = 100
HALF, WIDE = 5.6, 11.2


def write_page(
    path: FilePath, title: str, summary: str, facts: Mapping[str, str], parts: Iterable[str]
) -> None:
    """Write a heading, a row of facts, and a grid of the parts, which are figures and sections."""
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=escaped(title),
        summary=escaped(summary),
        facts="".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in facts.items()),
        parts="\n".join(parts),
    )
    with atomic_write(path) as stream:
        stream.write(page.encode())


def section(*topics: tuple[str, str, str], is_wide: bool = False) -> str:
    """A box of topics, each a heading, a note and markup."""
    body = "".join(f"<h2>{heading}</h2>\n<p>{note}</p>\n{markup}\n" for heading, note, markup in topics)
    return f'<section class="{"wide" if is_wide else "half"}">\n{body}</section>'


def figure(draw: Callable[..., Any], width: float, height: float) -> str:
    """An image of its own, in which nothing can run. Its text is set by the browser, in any script."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    canvas, svg = Figure((width, height), layout="constrained"), io.BytesIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "report"}
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        title = draw(ax=canvas.subplots()).get_title("left").replace(r"\$", "$")
        canvas.savefig(svg, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return f'<img class="{"wide" if width > HALF else "half"}" alt="{escaped(title)}" src="{source}">'


def html_table(table: pd.DataFrame, marks: list[str] | None = None) -> str:
    """The first column holds names, each after its mark, and the rest numbers."""
    shown = table.head(MAX_ROWS)
    head = "".join(f"<th>{_heading(name)}</th>" for name in shown.columns)
    rows = [
        f"<tr><td>{mark}{escaped(name)}</td>{''.join(f'<td>{_number(value)}</td>' for value in values)}</tr>"
        for mark, (name, *values) in zip(
            marks or [""] * len(shown), shown.itertuples(index=False), strict=True
        )
    ]
    rest = f"<p>The first {len(shown)} of {len(table):,}.</p>" if len(table) > len(shown) else ""
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead>{"".join(rows)}</table></div>{rest}'


def _heading(column: str) -> str:
    words = column.removeprefix("n_").replace("_", " ").capitalize()
    return re.sub(r"(?i)\b(anmi|ari|pac)\b", lambda word: word[0].upper(), words)


def _number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if np.isnan(value):
        return ""
    return f"{value:.3f}" if value == 0 or 1e-3 <= abs(value) < 1e3 else f"{value:.3g}"


def escaped(value: object) -> str:
    """Text that is safe in an element or an attribute."""
    return html.escape(printable(value))
