"""TAU's timers, phases, events and metadata, recorded by Taut.

In a run that is not measured, every function does nothing.
"""

import ctypes
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint
from typing import Any, Callable

# enum taut_mark_kind
_REGION, _PHASE, _COUNTER = 1, 2, 3

_process = ctypes.PyDLL(None)
_is_measured = (hasattr(_process, "taut_marks_connect")
                and ctypes.PYFUNCTYPE(ctypes.c_void_p)(
                    ("taut_marks_connect", _process))() is not None)


def _ignore(*_arguments: object, **_keywords: object) -> int:
    return 0


def _mark(name: str, result: Any, *parameters: Any) -> Callable[..., int]:
    if not _is_measured:
        return _ignore
    return ctypes.PYFUNCTYPE(result, *parameters)(
        (f"taut_mark_{name}", _process))


_typed = _mark("typed", c_uint, c_int, c_char_p, c_char_p)
_enter = _mark("enter", None, c_uint)
_end_innermost = _mark("end_innermost", None)
_record = _mark("record", None, c_uint, c_double)
_metadata = _mark("metadata", None, c_char_p, c_size_t, c_char_p, c_size_t)
_pause = _mark("pause", None, c_int)


def _bytes(text: object) -> bytes:
    return str(text).encode("utf-8", "backslashreplace")


def profileTimer(name: str = "None", type: str = "", group: str = "") -> int:
    return _typed(_REGION, _bytes(name), _bytes(type))


def phase(name: str = "None", type: str = "", group: str = "") -> int:
    return _typed(_PHASE, _bytes(name), _bytes(type))


def start(timer: int) -> None:
    _enter(timer)


def stop(timer: int = 0) -> None:
    """As in TAU, the innermost timer stops, whichever is named."""
    _end_innermost()


def registerEvent(name: str) -> int:
    return _typed(_COUNTER, _bytes(name), None)


def event(handle: int, value: float) -> None:
    _record(handle, value)


def metadata(name: str, value: object) -> None:
    key, text = _bytes(name), _bytes(value)
    _metadata(key, len(key), text, len(text))


def disableInstrumentation() -> None:
    _pause(1)


def enableInstrumentation() -> None:
    _pause(0)


# Taut knows the rank, keeps the profile safe as it goes, and has no groups.
setNode = dbDump = dbDumpIncr = dbMergeDump = dbPurge = _ignore
snapshot = exit = trackMemory = trackMemoryHere = _ignore
enableGroupName = disableGroupName = _ignore
enableAllGroups = disableAllGroups = _ignore
