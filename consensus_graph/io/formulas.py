"""The apostrophe that keeps a spreadsheet from running text as a formula."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# Text that merely looks escaped is escaped too, so that every text comes back as it was.
_FORMULA = re.compile(r"'*(?![+-]\d*\.?\d+\Z)(?:\s*[=+\-@]|[\t\r])")


def escaped(text: str) -> str:
    """Put an apostrophe in front of text such as ``=A1``."""
    return "'" + text if _FORMULA.match(text) else text


def all_escaped(texts: pa.Array) -> pa.Array:
    """The same for an array. Only text that starts with neither a letter nor a digit needs a closer look."""
    is_suspect = pc.invert(pc.utf8_is_alnum(pc.utf8_slice_codeunits(texts, 0, 1))).fill_null(False)
    if not is_suspect.true_count:
        return texts
    safe = pa.array(map(escaped, texts.filter(is_suspect).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, is_suspect, safe)


def unescaped(text: str) -> str:
    """Undo `escaped`."""
    return text.removeprefix("'") if _FORMULA.match(text) else text
