"""Reads trace.pftrace through Perfetto's trace processor, from TAUT_TRACE_PROCESSOR."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Dict, List

from ledger import Thread
from timeline import Arrow, Bar, Timeline, read_quietly

COMPLAINTS = """select 'complaint', name, value from stats
    where value > 0 and (severity != 'info' or name like '%skipped%')
    union all select 'complaint', name, dur from slice where name is null or dur < 0"""
TRACKS = """select 'track', thread_track.id, process.name, thread.name
    from thread_track join thread using (utid) join process using (upid)"""
POLLS = """select 'polls', slice.id, substr(key, 7), int_value
    from slice join args using (arg_set_id) where key glob 'debug.MPI_*'"""
BARS = "select 'bar', id, track_id, ts, ts + dur, name from slice"
ARROWS = """select 'arrow', tail.track_id, tail.ts, head.track_id, head.ts + head.dur
    from flow join slice tail on tail.id = slice_out join slice head on head.id = slice_in"""


def query(results: Path, *queries: str) -> List[List[str]]:
    """The rows of all the queries, from a file that loads without complaint."""
    driver = Path(__file__).with_name("tp-query.js")
    lines = read_quietly(
        "node", str(driver), os.environ["TAUT_TRACE_PROCESSOR"], str(results / "trace.pftrace"),
        COMPLAINTS, *queries,
    )
    complaints = [line for line in lines if line.startswith("complaint\t")]
    assert not complaints, complaints[:10]
    return [line.split("\t") for line in lines]


def thread_of(process_name: str, thread_name: str) -> Thread:
    rank = re.fullmatch(r"rank (\d+) on \S+", process_name)
    number = re.fullmatch(r"thread (\d+)", thread_name)
    assert rank, f"a process is named {process_name}"
    return int(rank[1]), int(number[1]) if number else 0


def read_perfetto(results: Path) -> Timeline:
    timeline = Timeline({}, [])
    threads: Dict[str, Thread] = {}
    polls: Dict[str, Dict[str, int]] = defaultdict(dict)
    lanes = set()
    for kind, *row in query(results, TRACKS, POLLS, BARS, ARROWS):
        if kind == "track" and row[2].startswith("samples of "):
            lanes.add(row[0])
        elif kind == "bar" and row[1] in lanes:
            continue
        elif kind == "track":
            threads[row[0]] = thread_of(row[1], row[2])
        elif kind == "polls":
            polls[row[0]][row[1]] = int(row[2])
        elif kind == "bar":
            folded = polls.get(row[0])
            timeline.bars.setdefault(threads[row[1]], []).append(
                Bar(int(row[2]), int(row[3]), row[4], sum(folded.values()) if folded else 1, folded)
            )
        else:
            tail, head = (threads[row[0]], int(row[1])), (threads[row[2]], int(row[3]))
            timeline.arrows.append(Arrow(tail, head, None))
    return timeline
