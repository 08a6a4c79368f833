"""The report, and its ways out: page, link, HTML, JSON and text."""
