"""Excel and OpenDocument workbooks.

Calamine allocates a sheet's whole span at once, which a few kilobytes can make gigabytes, and no size that
a workbook states is binding. So it runs in a process of its own, whose memory the system caps.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa

from ..errors import InputError
from . import limits
from .grid import Grid
from .limits import MEGABYTE, Budget, TooLarge

READER = Path(__file__).with_name("workbook_reader.py")
SECONDS = 120
REFUSALS = {
    "password": "It is protected by a password. Save a copy without one.",
    "span": f"A sheet spans more than {limits.SHEET_CELLS:,} cells, which is the limit. "
    "Delete any stray cells far from the data, or save it as CSV.",
    "range": "A cell holds a date or a duration that is out of range. Correct it, or save the sheet as CSV.",
    "damaged": "It is not a workbook that can be read, or it is damaged.",
}


def read_workbook(content: bytes, budget: Budget) -> list[Grid]:
    """The visible sheets."""
    grids = []
    for sheet in map(json.loads, _run_reader(content, budget).splitlines()):
        if "refusal" in sheet:
            raise InputError(REFUSALS[sheet["refusal"]])
        columns = [pa.chunked_array([column], pa.string()) for column in sheet["columns"]]
        lines = range(sheet["line"], sheet["line"] + len(columns[0]))
        grids.append(Grid.of_text(columns, lines, sheet=sheet["name"]))
    if not grids:
        raise InputError("None of its sheets has rows of data.")
    return grids


def _run_reader(content: bytes, budget: Budget) -> bytes:
    budget.check(10 * len(content))
    memory = int(min(budget.left, 400 * MEGABYTE + 50 * len(content)))  # more than real cells ever need
    command = [sys.executable, "-P", str(READER), str(memory), str(limits.SHEET_CELLS)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "RUST_BACKTRACE": "0"}
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=SECONDS, env=environment)
    except subprocess.TimeoutExpired:
        raise InputError(f"It takes more than {SECONDS} seconds to read. Save it as CSV.") from None
    if done.returncode and b"memory" in done.stderr.lower():
        raise TooLarge(
            f"It needs more than the {memory / MEGABYTE:,.0f} MB of memory that it may take. "
            "Delete any stray cells far from the data, or save it as CSV."
        )
    if done.returncode:
        raise InputError(REFUSALS["damaged"]) from RuntimeError(done.stderr.decode(errors="replace"))
    return done.stdout
