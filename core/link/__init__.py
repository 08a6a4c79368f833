"""A report carried whole in a link."""
