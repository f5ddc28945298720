"""Reads trace.paje through pj_dump."""

import re
from functools import lru_cache
from pathlib import Path

from ledger import Thread
from timeline import Arrow, Bar, Timeline, read_quietly


@lru_cache(maxsize=None)
def thread_of(container: str) -> Thread:
    match = re.fullmatch(r"rank-(\d+)(?:\.thread-(\d+))?", container)
    assert match, f"a container is named {container}"
    return int(match[1]), int(match[2] or 0)


def nanoseconds(seconds: str) -> int:
    return int(seconds.replace(".", ""))


def read_paje(results: Path) -> Timeline:
    timeline = Timeline({}, [])
    for line in read_quietly("pj_dump", "-u", "-l", "9", str(results / "trace.paje")):
        kind, container, type_name, start, end, _, *rest = line.split(", ")
        if kind == "State" and ".samples-of-" not in container:
            _, name, *calls = rest
            assert type_name == "MPI_STATE", line
            calls = calls if name.endswith("(polling)") else []  # any other's is a file
            timeline.bars.setdefault(thread_of(container), []).append(
                Bar(nanoseconds(start), nanoseconds(end), name, int(calls[0]) if calls else 1, None)
            )
        elif kind == "Link":
            value, sender, receiver, _, size = rest
            assert (type_name, value) == ("MPI_LINK", "PTP"), line
            tail = thread_of(sender), nanoseconds(start)
            timeline.arrows.append(Arrow(tail, (thread_of(receiver), nanoseconds(end)), int(size)))
    return timeline
