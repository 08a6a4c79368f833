"""Notices about recipes, intervals and tests."""
