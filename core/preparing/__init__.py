"""From typed tables and a Spec to the assignment, its checks, and each metric's sample."""
