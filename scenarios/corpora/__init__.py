"""Corpus readers. Each turns one layout on disk into manifest rows, and does nothing else."""
