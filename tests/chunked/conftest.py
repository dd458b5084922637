import pytest

from consensus_graph.chunked import repeats, summary


@pytest.fixture
def small_summary(monkeypatch):
    """Small tables then take the path of large ones: most of their rows are not in the summary."""
    monkeypatch.setattr(summary, "DRAWS", 3000)
    monkeypatch.setattr(repeats, "_FEW_DRAWN", 200)
