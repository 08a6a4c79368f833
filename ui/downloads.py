"""Downloads of the visitor's rows. Each file is made only when its button is clicked."""

from core.outliers.treatment import treat_rows

from . import handover, state

# The server holds a download in memory, so one with more rows than a spreadsheet opens is zipped.
ZIPPED_FROM_ROWS = 1_048_576


def rows(label: str, name: str, *, flagged_only: bool = False) -> None:
    loaded, recipe = state.dataset(), state.recipe()
    zipped_as = f"{name}.csv" if loaded.table.size >= ZIPPED_FROM_ROWS and not flagged_only else None
    handover.download_button(
        label,
        lambda: loaded.export_csv(
            treat_rows(loaded.experiment, recipe), flagged_only=flagged_only, zipped_as=zipped_as
        ),
        f"{name}.zip" if zipped_as else f"{name}.csv",
        "application/zip" if zipped_as else "text/csv",
        key=f"download-{name}",
    )
