"""A user's own data set: a folder of labelled scans. docs/own-data.md describes it."""
