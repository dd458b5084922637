"""What the top row of an edge list says, and whether it is a header at all."""

import re
from collections.abc import Sequence
from itertools import combinations

import pyarrow as pa
import pyarrow.compute as pc

from ...screening.names import family, names_edge, words
from ..cells import Column, is_number, is_word, shape_of

_MAX_HEADINGS = 40
_OTHER_ENDS = re.compile(
    r"u,v|i,j|head,tail|sender,(receiver|recipient)|origin,dest(ination)?|citing,cited|"
    r"(from|source|src) (.+),(to|target|dst) \4|"
    r"(.*\b(?:id|protein|gene|interactor|user|item|actor|person|author|name|word)) (0,\6 0|a,\6 b)"
)
# The first of these that any heading fits gives the weights.
_WEIGHTS = [
    re.compile("network weight"),
    re.compile("(edge )?weights?|combined score"),
    re.compile(r"w|wt|x|n|value|(.+ )?(weight|score|count|strength|similarity|freq|frequency)s?"),
]
_NO_WEIGHT = re.compile(
    r"(.+ )?(time|timestamp|date|datetime|year|month|day|sign|type|kind|id|key|index|label|layer|class|"
    r"category|relation|directed|colou?r)|t|ts|unixts|unnamed 0"
)


def find_ends(headings: Sequence[str]) -> tuple[int, int] | None:
    """The positions of the two headings that name an edge's ends, in either order."""
    for pair in combinations(range(min(len(headings), _MAX_HEADINGS)), 2):
        for one, other in (pair, pair[::-1]):
            first, second = headings[one], headings[other]
            if names_edge(first, second) or _OTHER_ENDS.fullmatch(f"{words(first)},{words(second)}"):
                return one, other
    return None


def name_like_things(first: str, second: str) -> bool:
    """Tell headings such as from,to or gene1,gene2 or caller,callee from those such as user,item."""
    is_mutual = re.fullmatch(r"(\w+)[eo]r( id)?,\1ee( id)?", f"{words(first)},{words(second)}")
    return bool(is_mutual or find_ends([first, second]) or family(first) == family(second))


def weight_names(headings: Sequence[str]) -> list[str]:
    """The headings with the best claim to name the weights."""
    ranks = ([name for name in headings if pattern.fullmatch(words(name))] for pattern in _WEIGHTS)
    return next(filter(None, ranks), [])


def names_no_weight(heading: str) -> bool:
    """Tell whether a heading is that of times, signs, types or the like."""
    return _NO_WEIGHT.fullmatch(words(heading)) is not None


def is_header(top: Sequence[str], body: Sequence[Column], *, is_table: bool) -> bool | None:
    """Tell whether `top` names the columns under it. None means that it could be a header or an edge.

    The file `is_table` if it is laid out as pandas would write it.
    """
    named, pairs = find_ends(top), list(zip(top, body, strict=True))
    if not len(body[0]):
        return named is not None
    if not top[0] and len(top) > 2 and (all(map(is_word, top[1:])) or _counts_up(top[1:])):
        return True
    if _counts_up(top):
        return _numbers_columns(top, body, is_table)
    if top[0].isdecimal() and top[1] == str(len(body[0])) and len(body[0]) > 2:
        # Some programs start with the numbers of nodes and edges.
        return None if int(top[0]) >= len({*body[0].coded[1], *body[1].coded[1]}) else False
    over_numbers = [cell for cell, column in pairs if is_word(cell) and column.is_numeric]
    telling = [cell for cell in over_numbers if len(cell) > 1]
    if {*top[:2]} <= {*over_numbers} or weight_names(telling) or any(map(names_no_weight, telling)):
        return True
    if named is None and any(map(is_number, top)):
        return False
    ends, nodes = [top[at] for at in named or (0, 1)], [body[at] for at in named or (0, 1)]
    shapes = {_look(name) for column in nodes for name in column.glance}
    if any(pc.any(pc.is_in(pc.utf8_trim_whitespace(each.cells), pa.array(ends))).as_py() for each in nodes):
        return None if is_plain_header(ends) or weight_names(over_numbers) else False
    if over_numbers or is_plain_header(ends):
        return True
    if len(shapes) == 1 and {*map(_look, ends)} == shapes:
        return None if named and ends[0].isalpha() else False
    is_alike = shape_of(ends[0]) in map(shape_of, nodes[0].glance)
    is_usual = (named and len(ends[0]) > 1) or ends in (["V1", "V2"], ["X1", "X2"])
    return False if is_alike else True if is_usual else None


def is_plain_header(ends: Sequence[str]) -> bool:
    """Tell source,target and its kin from node1,node2, which nodes may well be called."""
    return names_edge(*ends) and not words(ends[0]).startswith(("node", "vertex"))


def _look(name: str) -> str:
    return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", shape_of(name)))


def _counts_up(cells: Sequence[str]) -> bool:
    return list(cells) == list(map(str, range(len(cells))))


def _numbers_columns(top: Sequence[str], body: Sequence[Column], is_table: bool) -> bool | None:
    """pandas heads unnamed columns with 0,1, which is also the first edge of countless networks."""
    if not any(is_number(name) for column in body[:2] for name in column.glance):
        return True
    edges = list(zip(body[0].head.texts(), body[1].head.texts(), strict=True))
    is_only_repeat = ("0", "1") in edges and len(set(edges)) == len(edges) > 3
    lacks_point = len(top) > 2 and len(edges) > 3 and all(text.endswith(".0") for text in body[2].glance)
    return None if is_table or is_only_repeat or lacks_point else False
