"""Reads otf2/traces.otf2 through otf2-print, and checks what that program does not.

Messages are matched as OTF2's viewers do it: by their order on a route.
Usage: otf2.py RESULTS      checks the archive on its own, and prints facts as JSON
"""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import DefaultDict, Dict, List, NamedTuple, Optional, Tuple

from ledger import Ledger, Thread
from timeline import Arrow, Bar, Moment, Timeline, read_quietly

Route = Tuple[int, int, int, int]  # the sending and the receiving process, communicator, tag

EVENT = re.compile(r"(\w+) +(\d+) +(\d+) *(.*)")
CALLS = re.compile(r' +ADDITIONAL ATTRIBUTES: \("calls" <\d+>; UINT64; (\d+)\)')
MESSAGE = re.compile(r"\w+: (\d+) \(.*\), Communicator: .* <(\d+)>, Tag: (\d+), Length: (\d+)")
COLLECTIVE = re.compile(
    r"Operation: (\w+), Communicator: .* <(\d+)>, Root: (\w+)(?: \(.*<(\d+)>\))?, "
    r"Sent: (\d+), Received: (\d+)")


class End(NamedTuple):
    order: int  # of its sending or posting
    moment: Moment
    size: int


class Collective(NamedTuple):
    order: int
    thread: Thread
    call: int  # the position of the bar that began it
    operation: str
    root: Optional[int]  # a location
    sent: int
    received: int


def thread_of(location: int) -> Thread:
    return location & 0xFFFFFFFF, location >> 32


def find(pattern: str, text: str) -> "re.Match[str]":
    match = re.search(pattern, text)
    assert match, f"no {pattern} in {text}"
    return match


class Archive:
    """Making one asserts that the archive is consistent."""

    def __init__(self, results: Path) -> None:
        self.anchor = str(results / "otf2" / "traces.otf2")
        self.timeline = Timeline({}, [])
        self.process_of: Dict[int, int] = {}
        self.events_left: Dict[int, int] = {}
        self.groups: Dict[int, List[List[int]]] = {}  # of processes, by communicator
        self.open: DefaultDict[int, List[Bar]] = defaultdict(list)
        self.requests: Dict[Tuple[int, int], Tuple[str, int, int, Optional[Route]]] = {}
        self.sends: DefaultDict[Route, Dict[int, End]] = defaultdict(dict)
        self.receives: DefaultDict[Route, List[End]] = defaultdict(list)
        self.collectives: DefaultDict[int, List[Collective]] = defaultdict(list)
        self.kinds: Counter[str] = Counter()
        self.length = 0
        self.sample_lanes: List[int] = []
        self.read_definitions()
        self.read_events()
        for lane in self.sample_lanes:
            self.timeline.bars.pop(thread_of(lane), None)
        self.match_messages()
        self.match_collectives()

    def print(self, *options: str) -> List[str]:
        lines = read_quietly("otf2-print", "-Werror", *options, self.anchor)
        assert not [line for line in lines if "INVALID" in line]
        return lines

    def read_definitions(self) -> None:
        groups: Dict[int, List[int]] = {}
        for line in self.print("-G"):
            kind, number, *_ = *line.split(), "", ""
            if kind == "CLOCK_PROPERTIES":
                self.length = int(find(r"Length: (\d+)", line)[1])
            elif kind == "LOCATION":
                count, process = find(r"# Events: (\d+), Group: .* <(\d+)>$", line).groups()
                self.events_left[int(number)] = int(count)
                self.process_of[int(number)] = int(process)
                if 'Name: "samples of ' in line:
                    self.sample_lanes.append(int(number))
            elif kind == "GROUP":
                locations = re.findall(r"<(\d+)>\)", line)
                groups[int(number)] = [self.process_of[int(member)] for member in locations]
            elif kind in ("COMM", "INTER_COMM"):
                sides = [groups[int(side)] for side in re.findall(r'Group ?\w?: "" <(\d+)>', line)]
                self.groups[int(number)] = sides
                assert len(set().union(*sides)) == sum(map(len, sides)), line

    def peers_of(self, process: int, communicator: int) -> List[int]:
        """otf2-print itself finds the remote group only for a main thread."""
        groups = self.groups[communicator]
        assert process in groups[0] + groups[-1], f"{process} is not in {communicator}"
        return groups[-1] if process in groups[0] else groups[0]

    def read_events(self) -> None:
        location = 0
        for order, line in enumerate(self.print()):
            if event := EVENT.fullmatch(line):
                location, time = int(event[2]), int(event[3])
                assert time <= self.length, line
                self.events_left[location] -= 1
                self.kinds[event[1]] += 1
                self.take(order, event[1], location, time, event[4])
            elif calls := CALLS.fullmatch(line):
                self.open[location][-1] = self.open[location][-1]._replace(calls=int(calls[1]))
        assert not any(self.events_left.values()), f"wrong counts of events: {self.events_left}"
        assert not any(self.open.values()), f"never left: {self.open}"

    def take(self, order: int, kind: str, location: int, time: int, text: str) -> None:
        stack = self.open[location]
        if kind in ("ENTER", "LEAVE"):
            name = find(r'^Region: "(.*)" <\d+>$', text)[1]
            if kind == "ENTER":
                stack.append(Bar(time, time, name, 1, None))
            else:
                assert stack[-1].name == name, f"{name} is left inside {stack[-1]}"
                bars = self.timeline.bars.setdefault(thread_of(location), [])
                bars.append(stack.pop()._replace(end=time))
        elif kind.startswith(("MPI_", "NON_BLOCKING_")):
            assert stack and stack[-1].name.startswith("MPI_"), f"{kind} is outside MPI"
            self.take_mpi(order, kind, location, time, text)

    def take_mpi(self, order: int, kind: str, location: int, time: int, text: str) -> None:
        process, thread = self.process_of[location], thread_of(location)
        call = len(self.timeline.bars.get(thread, []))
        request = re.search(r"Request: (\d+)$", text)
        key = process, int(request[1]) if request else -1 - location
        route = None
        if message := MESSAGE.match(text):
            peer, communicator, tag, size = map(int, message.groups())
            ends = process, self.peers_of(process, communicator)[peer]
            sender, receiver = ends if "SEND" in kind else reversed(ends)
            route = sender, receiver, communicator, tag
            end = End(order, (thread, time), size)
        if route and "SEND" in kind:
            self.sends[route][order] = end
        if kind in ("MPI_ISEND", "MPI_COLLECTIVE_BEGIN") or kind.endswith("_REQUEST"):
            assert key not in self.requests, f"{key} is begun twice"
            self.requests[key] = kind, order, call, route
        elif kind not in ("MPI_SEND", "MPI_RECV"):
            began, order, call, sent_on = self.requests.pop(key)
            assert kind == "MPI_REQUEST_CANCELLED" or began[:9] == kind[:9], f"{began}, {kind}"
            if kind == "MPI_REQUEST_CANCELLED" and sent_on:
                del self.sends[sent_on][order]
        if route and "RECV" in kind:
            self.receives[route].append(end._replace(order=order))
        if found := COLLECTIVE.match(text):
            root = location if found[3] == "SELF" else int(found[4]) if found[4] else None
            assert self.peers_of(process, int(found[2])), text
            self.collectives[int(found[2])].append(
                Collective(order, thread, call, found[1], root, int(found[5]), int(found[6])))

    def match_messages(self) -> None:
        for route in {*self.sends, *self.receives}:
            sends, receives = self.sends[route].values(), sorted(self.receives[route])
            assert len(sends) == len(receives), f"{route}: {len(sends)} to {len(receives)}"
            for send, receive in zip(sends, receives):
                assert send.size == receive.size, f"{send} meets {receive}"
                assert send.moment[1] < receive.moment[1], f"{send} is after {receive}"
                self.timeline.arrows.append(Arrow(send.moment, receive.moment, send.size))

    def match_collectives(self) -> None:
        self.rounds = 0
        for communicator, collectives in self.collectives.items():
            by_rank: DefaultDict[int, List[Collective]] = defaultdict(list)
            for collective in sorted(collectives):
                by_rank[collective.thread[0]].append(collective)
            for alike in zip(*by_rank.values()):
                assert len({one.operation for one in alike}) == 1, alike
                assert len({one.root for one in alike} - {None}) <= 1, alike
                self.rounds += len(alike) == sum(map(len, self.groups[communicator]))

    def check_collectives(self, ledger: Ledger) -> Dict[str, object]:
        """Each has the operation and the bytes of its call."""
        shown = [one for collectives in self.collectives.values() for one in collectives]
        positions: Dict[Thread, List[int]] = {}
        for thread, bars in self.timeline.bars.items():
            positions[thread] = [0]
            for bar in bars:
                calls = bar.calls if bar.name.startswith("MPI_") else 0
                positions[thread].append(positions[thread][-1] + calls)
        for one in shown:
            entry = ledger[one.thread][positions[one.thread][one.call]]
            operation = re.sub(r"(COMM|CART|DIST)_.*", "CREATE_HANDLE", entry.function.upper()[4:])
            true = (operation.removeprefix("I"), sum(entry.values("sent")),
                    sum(entry.values("received")))
            assert (one.operation, one.sent, one.received) == true, f"{one} stands for {entry}"
        roots = {f"{one.operation} {one.root}" for one in shown if one.root is not None}
        return {**self.facts(), "roots": sorted(roots)}

    def facts(self) -> Dict[str, object]:
        return {
            "locations": sorted(map(thread_of, self.process_of)),
            "events": self.kinds,
            "matched": len(self.timeline.arrows),
            "open_requests": len(self.requests),
            "collective_rounds": self.rounds,
            "calls": Counter(bar.name for bars in self.timeline.bars.values() for bar in bars),
        }


if __name__ == "__main__":
    print(json.dumps(Archive(Path(sys.argv[1])).facts()))
