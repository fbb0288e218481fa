"""Measurements of networks and their predictions."""
