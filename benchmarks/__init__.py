"""Speed and error-rate measurements. Run each as `python -m benchmarks.NAME`."""

import os

# Time the processes as users run them, with their compiled modules cached.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
