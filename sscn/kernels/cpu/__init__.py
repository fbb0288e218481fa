"""The tuned CPU backend: float32 kernels in Numba.

Each task owns the values it writes, and the split into tasks depends on the sizes alone. So there are no atomic
additions, and the result has the same bits at any thread count.
"""
