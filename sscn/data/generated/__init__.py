"""Labelled shapes and rooms made from a seed, for a first run without data."""
