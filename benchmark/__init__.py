"""The study file, the plan, running it, and the command line."""
