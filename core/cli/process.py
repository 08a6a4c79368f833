"""Settings for a process that is the command's own."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, util

from ..allocator import Setting, tune

# Work is shared out by metric and segment. A second pool of threads under that one only gets in its way.
ONE_THREAD_IN_BLAS = {"OPENBLAS_NUM_THREADS": "1"}
# A thread that comes back from Arrow, NumPy or zlib should not wait long for one that runs Python.
SWITCH_SECONDS = 0.0005


@contextmanager
def importing() -> Iterator[None]:
    """Modules live as long as the process, so the garbage collector need never look at them."""
    os.environ.update(ONE_THREAD_IN_BLAS | dict(os.environ))
    sys.setswitchinterval(SWITCH_SECONDS)
    # Every passing thread would get a heap of its own, and keep there what the others could reuse.
    tune(Setting.ARENA_MAX, max((os.cpu_count() or 1) // 2, 1))
    # The system wipes each page that it hands out, so freed arrays are kept until `release_memory`.
    tune(Setting.MMAP_THRESHOLD, 32 * 2**20)
    tune(Setting.TRIM_THRESHOLD, 2**30)
    gc.disable()
    yield
    put_off_numpys_tools()
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)  # for those that are imported later


def import_meanwhile(*modules: str) -> None:
    """Importing needs the interpreter, which Arrow and NumPy leave free."""
    threading.Thread(target=lambda: [import_module(name, __package__) for name in modules]).start()


def put_off_numpys_tools() -> None:
    """SciPy asks NumPy for all that it has. Its Fortran and testing tools can wait until they are used."""
    import numpy as np

    for name in ("f2py", "testing"):
        spec = None if f"numpy.{name}" in sys.modules else util.find_spec(f"numpy.{name}")
        if spec and spec.loader:
            spec.loader = util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, name, module)


class _NoPandas:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def spare_arrow_pandas() -> None:
    """Arrow works without pandas. It looks for it once, only to ask whether a value is a Series."""
    import pyarrow as pa

    sys.meta_path.insert(0, _NoPandas)
    pa.scalar(0)
    sys.meta_path.remove(_NoPandas)
