"""Geometry: site sets, rule books, the sparse tensor and voxelization. No weights."""
