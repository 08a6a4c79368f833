"""The steps of `preparing`, run by the engine that holds a table. Only counts and sums come back."""
