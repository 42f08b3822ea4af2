"""Data in: corpus readers, descriptors from signals, gold standards and experiences."""
