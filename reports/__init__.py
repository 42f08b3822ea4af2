"""Results out: the results folder, metrics, figures and tables. Never imports torch."""
