"""Reads TAU's traces as strictly as the strictest of its tools, and compares them with the ledgers.

Usage: tau_trace.py merged|threads RESULTS      prints facts as JSON; an untruth fails an assertion
"""

import json
import re
import struct
import sys
from collections import Counter
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Tuple

from comparison import Comparison
from ledger import Thread, read_ledger
from timeline import POLLING, Bar, Moment, Timeline

RECORD = struct.Struct("<iHHqQ")
DEFINITION = re.compile(r'(\d+) ([^ "]{1,63}) (-?\d) "([^"]+)" (EntryExit|TriggerValue|none|par)')
SEND, RECEIVE = -7, -8
APPLICATION = ".TAU application "


class Event(NamedTuple):
    tag: int
    name: str
    kind: str


class Record(NamedTuple):
    event: Event
    thread: Thread
    parameter: int
    time: int


class End(NamedTuple):
    """One end of a message."""

    call: Moment  # the start of the call that holds it
    direction: int
    peer: int
    size: int


def read_events(path: Path) -> Dict[int, Event]:
    header, comment, *lines, last = path.read_bytes().decode().split("\n")
    assert header == f"{len(lines)} dynamic_trace_events" and comment[0] == "#" and not last
    events = {}
    for line in lines:
        match = DEFINITION.fullmatch(line)
        assert match, line
        events[int(match[1])] = Event(int(match[3]), match[4], match[5])
    assert len({event.name for event in events.values()}) == len(lines), "an id or name repeats"
    return events


def read_records(trace: Path, definitions: Path) -> List[Record]:
    events = read_events(definitions)
    records = [
        Record(events[event], (node, thread), parameter, time)
        for event, node, thread, parameter, time in RECORD.iter_unpack(trace.read_bytes())
    ]
    assert all(a.time <= b.time for a, b in zip(records, records[1:])), f"{trace} goes back"
    names = [record.event.name for record in records]
    closings = ["FLUSH_CLOSE", "WALL_CLOCK"] * len({record.thread for record in records})
    assert names[names.index("FLUSH_CLOSE"):] == closings, "records follow a closing pair"
    return records


def unpack(parameter: int) -> Tuple[int, int, int]:
    """The peer, the tag and the length."""
    low, tag_low, peer_low, high, tag_high, peer_high = struct.unpack(
        "<HBBHBB", struct.pack("<q", parameter))
    return peer_high << 8 | peer_low, tag_high << 8 | tag_low, high << 16 | low


class Trace:
    def __init__(self, records: List[Record]) -> None:
        self.timeline = Timeline({}, [])
        self.ends: List[End] = []
        self.routes: Dict[int, Counter[Tuple[int, ...]]] = {SEND: Counter(), RECEIVE: Counter()}
        self.metadata: Dict[int, Dict[str, str]] = {}
        threads: Dict[Thread, List[Record]] = {}
        for record in records:
            threads.setdefault(record.thread, []).append(record)
        for thread, own in threads.items():
            assert (own[0].event.name, own[0].parameter) == ("EV_INIT", 3)
            self.read_thread(thread, iter(own))

    def read_thread(self, thread: Thread, records: Iterator[Record]) -> None:
        bars = self.timeline.bars.setdefault(thread, [])
        timers: List[Tuple[str, int]] = []
        now, polls = 0, 1
        for event, _, parameter, time in records:
            now = max(now + 1, time * 1000)  # the order in the file decides within a microsecond
            if event.kind == "EntryExit" and parameter == 1:
                assert (event.name == APPLICATION) == (not timers), f"{event} in {timers}"
                timers.append((event.name, now))
            elif event.kind == "EntryExit":
                name, start = timers.pop()
                assert (name, parameter) == (event.name, -1), f"{event} ends {name}"
                name = name.strip().replace("()", "")
                bars.append(Bar(start, now, name, polls if name.endswith(POLLING) else 1, None))
            elif event.kind == "par":
                peer, tag, size = unpack(parameter)
                ranks = (thread[0], peer) if event.tag == SEND else (peer, thread[0])
                self.routes[event.tag][(*ranks, tag, size)] += 1
                self.ends.append(End((thread, timers[-1][1]), event.tag, peer, size))
            elif event.kind == "TriggerValue" and event.tag == 0:
                middle, last = next(records), next(records)
                assert (parameter, middle.event, last.event, last.parameter) == (0, event, event, 0)
                if event.name == "Polls folded":
                    polls = middle.parameter
                elif " | " in event.name:
                    key, _, value = event.name.partition(" | ")
                    self.metadata.setdefault(thread[0], {})[key] = value
        assert not timers, f"{timers} stay open"
        if not any(bar.name.startswith("MPI_") for bar in bars):
            del self.timeline.bars[thread]  # a lane of samples, say, which no ledger has


def compare(trace: Trace) -> Dict[str, object]:
    comparison = Comparison(read_ledger(Path()), trace.timeline)
    starts = {place: (place[0], bar.start) for place, bar in comparison.shown.items()}
    true: Counter[End] = Counter()
    for sender, receiver, size in comparison.messages:
        for place, direction, other in (sender, SEND, receiver), (receiver, RECEIVE, sender):
            if place in starts:
                true[End(starts[place], direction, other[0][0], size)] += 1
    untrue = Counter(trace.ends) - true
    assert not untrue, f"no such message: {list(untrue)[:5]}"
    return {
        **comparison.facts(),
        "sends": sum(trace.routes[SEND].values()),
        "receives": sum(trace.routes[RECEIVE].values()),
        "ends_agree": trace.routes[SEND] == trace.routes[RECEIVE],
        "hosts": sorted({items["Hostname"] for items in trace.metadata.values()}),
        "start_s": min(bar.start for bars in trace.timeline.bars.values() for bar in bars) / 1e9,
    }


def main(form: str, results: Path) -> None:
    if form == "merged":
        records = read_records(results / "tau.trc", results / "tau.edf")
    else:
        records = []
        for path in sorted(results.glob("tautrace.*.trc")):
            _, node, _, thread, _ = path.name.split(".")
            own = read_records(path, results / f"events.{node}.edf")
            assert {record.thread for record in own} == {(int(node), int(thread))}
            records += own
    print(json.dumps(compare(Trace(records))))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
