"""Wording, tables, charts, HTML and text: the only place that writes English about results."""
