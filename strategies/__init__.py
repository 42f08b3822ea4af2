"""How a model is trained: the Avalanche template, and one plugin per method."""
