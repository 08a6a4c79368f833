"""The report, and its one assembler."""
