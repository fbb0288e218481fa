"""What our Numba kernels stand on: compilation and its cache, threads, memory and vector instructions."""
