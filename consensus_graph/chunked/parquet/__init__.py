"""Parquet files that are larger than memory, read and written in parts."""
