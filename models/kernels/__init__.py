"""Numba kernels for recurrent layers on the CPU."""
