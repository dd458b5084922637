import pytest

from consensus_graph.chunked import repeats, subset


@pytest.fixture
def small_subset(monkeypatch):
    """Small tables then take the path of large ones: most of their rows are not in the subset."""
    monkeypatch.setattr(subset, "DRAWS", 3000)
    monkeypatch.setattr(repeats, "_FEW_DRAWN", 200)
