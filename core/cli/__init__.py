"""The command: `trimtab` once installed, `python -m core` in a clone."""

import argparse
import io
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from ..errors import InputError
from . import process

APP = Path(__file__).resolve().parents[2] / "app.py"
COMMANDS = {"analyze": "compare the test with the control", "plan": "find how many users a test needs"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message repeats mistyped arguments, and a URL among them may hold a password."""
        super().error(re.sub(r"://.*", "://…", message, flags=re.DOTALL))


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        return start_app(words)

    parser = _Parser(
        prog="trimtab",
        description="A/B tests with outliers. With no command, starts the app on localhost; "
        "Streamlit's options, such as --server.port 8600, are passed on.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    is_own_process = arguments is None
    for name, about in COMMANDS.items():
        own = commands.add_parser(name, help=about, allow_abbrev=False)
        if name == words[0]:  # the other need not be imported
            with process.importing() if is_own_process else nullcontext():
                command = import_module(f".{name}", __package__)
            own.set_defaults(run=command.run)
            command.add_to(own)
    options = parser.parse_args(words)
    if is_own_process and options.table is None:  # Ibis does hand Arrow its Series
        process.spare_arrow_pandas()
    try:
        output = options.run(options)
    except InputError as error:
        print(f"trimtab: {error}", file=sys.stderr)
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows lacks some signs
    try:
        print(output, flush=True)
    except BrokenPipeError:  # a reader such as `head` has had enough, and Python flushes again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def start_app(options: Sequence[str]) -> int:
    """Run Streamlit, on localhost unless an option or the environment names another address."""
    command = [sys.executable, "-m", "streamlit", "run", str(APP), *options]
    environment = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.1"} | process.ONE_THREAD_IN_BLAS | dict(os.environ)
    if os.name == "posix":  # become the server, so that a signal to this process stops it
        os.execve(sys.executable, command, environment)
    return subprocess.call(command, env=environment)
