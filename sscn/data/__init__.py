"""Samples and data sets. Start from `catalog.open_dataset`."""
