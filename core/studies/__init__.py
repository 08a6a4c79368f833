"""Further questions about an experiment, each answered through the one analysis path."""
