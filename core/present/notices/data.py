"""Notices about the rows and the assignment."""
