"""The command: `trimtab` once installed, `python -m core` in a clone."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import InputError

APP = Path(__file__).resolve().parent.parent / "app.py"


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        return start_app(words)

    from . import commands  # starting the app needs none of it

    parser = argparse.ArgumentParser(
        prog="trimtab",
        description="A/B tests with outliers. With no command, starts the app on localhost; "
        "Streamlit's options, such as --server.port 8600, are passed on.",
    )
    commands.add_to(parser)
    options = parser.parse_args(words)
    try:
        output = options.run(options)
    except InputError as error:
        print(f"trimtab: {error}", file=sys.stderr)
        return 2
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a pipe on Windows lacks some signs
    print(output)
    return 0


def start_app(options: Sequence[str]) -> int:
    """Run Streamlit, on localhost unless an option or the environment names another address."""
    command = [sys.executable, "-m", "streamlit", "run", str(APP), *options]
    environment = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.1"} | dict(os.environ)
    if os.name == "posix":  # become the server, so that a signal to this process stops it
        os.execve(sys.executable, command, environment)
    return subprocess.call(command, env=environment)
