"""Plotly figures as plain dictionaries, drawn from summaries so that their size does not depend on n."""
