"""Notices about a test that is still running."""
