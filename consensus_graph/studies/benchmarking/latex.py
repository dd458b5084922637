"""Tables as LaTeX. pandas would need Jinja2 for it, and leaves some of LaTeX's marks in names."""

from collections.abc import Iterable, Sequence

_ESCAPES = {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    # At the start of a row, these would be read as options of the line break before.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def escaped(text: object) -> str:
    """Text that LaTeX prints as it stands."""
    return "".join(_ESCAPES.get(mark, mark) if mark.isprintable() else " " for mark in str(text))


def tabular(header: Sequence[str], blocks: Iterable[Iterable[Sequence[str]]], n_labels: int) -> str:
    """A booktabs table of entries that are LaTeX already, with a rule above each block of rows."""
    alignment = "l" * n_labels + "r" * (len(header) - n_labels)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", _line(header)]
    for block in blocks:
        lines += [r"\midrule", *map(_line, block)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _line(entries: Sequence[str]) -> str:
    return " & ".join(entries) + r" \\"
