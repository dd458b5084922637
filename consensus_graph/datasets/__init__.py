"""Synthetic data with known classes."""

from .mlbench import (
    MLBENCH,
    make_2dnormals,
    make_cassini,
    make_cuboids,
    make_ringnorm,
    make_shapes,
    make_smiley,
    make_spirals,
    make_threenorm,
)

__all__ = [
    "MLBENCH",
    "make_2dnormals",
    "make_cassini",
    "make_cuboids",
    "make_ringnorm",
    "make_shapes",
    "make_smiley",
    "make_spirals",
    "make_threenorm",
]
