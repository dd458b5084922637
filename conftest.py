"""pymetis and anndata cannot be installed everywhere. Where one is missing, its tests are skipped."""

from importlib.util import find_spec

import pytest

MISSING = [name for name in ("pymetis", "anndata", "scanpy") if not find_spec(name)]
collect_ignore = ["tests/cells", "consensus_graph/tl"] if "anndata" in MISSING else []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except (ImportError, AssertionError) as error:
        for name in MISSING:
            if f"needs {name}" in str(error) or getattr(error, "name", None) == name:
                pytest.skip(f"needs {name}")
        raise
