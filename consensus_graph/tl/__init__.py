"""Tools for AnnData objects, with scanpy's conventions."""

from .tools import annotate, consensus, fit

__all__ = ["annotate", "consensus", "fit"]
