"""What is fitted: backbones and their kernels, representations and losses."""
