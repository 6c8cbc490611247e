"""Data sets that several systems share."""
