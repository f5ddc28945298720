"""Runs a statement or a module while Taut records each of Python's calls.

In a run that is not measured, they are only run.
"""

import ctypes
import runpy
import sys
from typing import Any, Callable, Dict, Mapping, Optional

_process = ctypes.PyDLL(None)
_start, _stop = (getattr(_process, f"taut_python_{name}", bool)
                 for name in ("start", "stop"))


def _recorded(function: Callable[..., object], *arguments: object) -> None:
    has_started = _start()
    try:
        function(*arguments)
    except SystemExit as request:
        # As in TAU, the caller goes on; but a failure stays one.
        if request.code:
            raise
    finally:
        if has_started:
            _stop()


def runctx(statement: str, globals: Dict[str, Any],
           locals: Optional[Mapping[str, object]],
           filename: Optional[str] = None) -> None:
    _recorded(exec, statement, globals, locals)


def run(statement: str, filename: Optional[str] = None) -> None:
    names = vars(sys.modules["__main__"])
    runctx(statement, names, names)


def runmodule(name: str, filename: Optional[str] = None) -> None:
    _recorded(runpy.run_module, name, None, "__main__", True)


def writeProfiles(prefix: str = "profile") -> None:
    """Nothing is needed: the profile outlives any ending."""
