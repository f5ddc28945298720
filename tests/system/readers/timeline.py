"""What a viewer would show, whatever the file's format. Times are in nanoseconds."""

import subprocess
from typing import Dict, List, NamedTuple, Optional, Tuple

from ledger import Thread

GAP = "(not traced)"
POLLING = " (polling)"

Moment = Tuple[Thread, int]


class Bar(NamedTuple):
    start: int
    end: int
    name: str
    calls: int  # more than one for folded polls
    calls_by_function: Optional[Dict[str, int]]  # of folded polls, where the format has them


class Arrow(NamedTuple):
    tail: Moment  # the start of the sending call
    head: Moment  # the end of the receiving call
    size: Optional[int]


class Timeline(NamedTuple):
    bars: Dict[Thread, List[Bar]]
    arrows: List[Arrow]


def read_quietly(*command: str) -> List[str]:
    """The lines that a reader prints. It must have no complaint."""
    reader = subprocess.run(command, capture_output=True, text=True, check=False)
    assert reader.returncode == 0 and not reader.stderr, f"{command[0]}: {reader.stderr[:2000]}"
    return reader.stdout.splitlines()
