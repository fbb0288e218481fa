"""Trying a model on one sample, as the Predict page does."""
