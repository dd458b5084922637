import pytest

from consensus_graph.chunked import summary


@pytest.fixture
def small_summary(monkeypatch):
    """Small tables then take the path of large ones: most of their rows are not in the summary."""
    monkeypatch.setattr(summary, "DRAWS", 3000)
    monkeypatch.setattr(summary, "_FEW_DRAWN", 200)
