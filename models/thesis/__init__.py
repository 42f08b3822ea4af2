"""The models of Han's thesis (2020) that are more than a backbone. Equation numbers are its own."""
