"""Representations: what is fitted to turn descriptors into the steps that a model reads."""
