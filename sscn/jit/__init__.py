"""What our Numba kernels stand on: compilation and its cache, threads, and vector instructions."""
