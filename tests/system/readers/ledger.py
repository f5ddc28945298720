"""Reads what programs/ledger.h writes: the truth about a run."""

from pathlib import Path
from typing import Dict, List, NamedTuple, Tuple

Thread = Tuple[int, int]  # its rank and its number
Place = Tuple[Thread, int]  # a call, by its position in its thread


class Entry(NamedTuple):
    function: str
    line: int
    start: int
    end: int
    notes: List[str]

    def values(self, key: str) -> List[int]:
        return [int(note[len(key) + 1:]) for note in self.notes if note.startswith(key + "=")]


class Message(NamedTuple):
    sender: Place
    receiver: Place
    size: int


Ledger = Dict[Thread, List[Entry]]


def read_ledger(directory: Path) -> Ledger:
    ledger: Ledger = {}
    for path in sorted(directory.glob("ledger.*")):
        _, rank, thread = path.name.split(".")
        rows = map(str.split, path.read_text().strip().splitlines())
        ledger[int(rank), int(thread)] = [
            Entry(row[0], int(row[1]), int(row[2]), int(row[3]), row[4:]) for row in rows
        ]
    assert ledger, f"no ledger in {directory}"
    return ledger


def messages_of(ledger: Ledger) -> List[Message]:
    sends: Dict[int, Tuple[Place, int]] = {}
    receives: Dict[int, Place] = {}
    for thread, entries in ledger.items():
        for position, entry in enumerate(entries):
            if entry.notes:
                for number, size in zip(entry.values("from"), entry.values("sent")):
                    sends[number] = (thread, position), size
                for number in entry.values("to"):
                    receives[number] = thread, position
    assert sends.keys() == receives.keys(), "the program itself lost or garbled a message"
    return [Message(sender, receives[number], size) for number, (sender, size) in sends.items()]
