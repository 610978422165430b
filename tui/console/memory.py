"""Keeping a console small on a server that runs many."""

import ctypes
import sys


def return_free_memory() -> None:
    """A query frees tens of megabytes of arrays, which glibc would keep for the rest of the shift."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
