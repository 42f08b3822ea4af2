"""Descriptors: frames of numbers from a recording, extracted or supplied, cached by content."""
