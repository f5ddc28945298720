"""Compares results with the ledgers in the working directory. An untruth fails an assertion.

Usage: verify.py profile <SITES_CSV          counts and bytes are exact at every call site
       verify.py paje|perfetto|otf2 RESULTS  every bar and arrow is true; prints facts as JSON
       verify.py efficiency                  prints the true efficiencies as JSON
       verify.py waits SECONDS RESULTS [SLACK] <CSV
                                             each MPI_Sendrecv lasts from SECONDS to its true time;
                                             in the trace, give or take SLACK seconds
       verify.py query RESULTS SQL...        prints rows from Perfetto's trace processor
"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Callable, Dict, Tuple

from comparison import Comparison
from ledger import Thread, read_ledger
from otf2 import Archive
from paje import read_paje
from perfetto import query, read_perfetto
from slog2 import read_slog2

Figures = Counter[Tuple[Thread, str, int, str]]

PLANTED = "MPI_Sendrecv"
RATE_ERROR = 0.003


def profile() -> None:
    true: Figures = Counter()
    for thread, entries in read_ledger(Path()).items():
        for entry in entries:
            site = thread, entry.function, entry.line
            true[(*site, "calls")] += 1
            if entry.notes:
                true[(*site, "sent_bytes")] += sum(entry.values("sent"))
                true[(*site, "received_bytes")] += sum(entry.values("received"))
    reported: Figures = Counter()
    for row in csv.DictReader(sys.stdin):
        if row["region"].startswith("MPI_"):
            site = (int(row["rank"]), int(row["thread"])), row["region"], int(row["line"])
            for column in ("calls", "sent_bytes", "received_bytes"):
                reported[(*site, column)] += int(row[column])
    wrong = [
        f"{key}: {reported[key]} instead of {true[key]}"
        for key in sorted({*true, *reported}) if true[key] != reported[key]
    ]
    assert not wrong, "\n".join(wrong[:30])


def efficiency() -> None:
    ledger = read_ledger(Path()).values()
    spans = [calls[-1].start - calls[0].end for calls in ledger]
    useful = [
        span - sum(call.end - call.start for call in calls[1:-1])
        for span, calls in zip(spans, ledger)
    ]
    print(json.dumps({
        "parallel": mean(useful) / max(spans),
        "load_balance": mean(useful) / max(useful),
        "communication": max(useful) / max(spans),
    }))


def check_length(what: str, shown: float, least: float, most: float) -> None:
    is_right = least * (1 - RATE_ERROR) <= shown <= most * (1 + RATE_ERROR)
    assert is_right, f"{what} reads {shown} s, not {least} to {most} s"


def waits(seconds: str, results: str, slack: str = "0") -> None:
    ledger = read_ledger(Path())
    shown = Comparison(ledger, read_paje(Path(results))).shown
    rows = [row for row in csv.DictReader(sys.stdin) if row["region"] == PLANTED]
    totals = {int(row["rank"]): float(row["inclusive_s"]) for row in rows}
    for thread, entries in ledger.items():
        lengths = {
            at: (entry.end - entry.start) / 1e9
            for at, entry in enumerate(entries) if entry.function == PLANTED
        }
        for at, length in lengths.items():
            bar = shown[thread, at]
            bounds = float(seconds) - float(slack), length + float(slack)
            check_length(f"call {at} of {thread}", (bar.end - bar.start) / 1e9, *bounds)
        least = len(lengths) * float(seconds)
        check_length(f"the profile of {thread}", totals[thread[0]], least, sum(lengths.values()))


def paje(results: str) -> None:
    print(json.dumps(Comparison(read_ledger(Path()), read_paje(Path(results))).facts()))


def perfetto(results: str) -> None:
    print(json.dumps(Comparison(read_ledger(Path()), read_perfetto(Path(results))).facts()))


def otf2(results: str) -> None:
    archive = Archive(Path(results))
    comparison = Comparison(read_ledger(Path()), archive.timeline)
    print(json.dumps({**comparison.facts(), **archive.check_collectives(comparison.ledger)}))


def slog2(results: str) -> None:
    print(json.dumps(Comparison(read_ledger(Path()), read_slog2(Path(results))).facts()))


def print_rows(results: str, *queries: str) -> None:
    for row in query(Path(results), *queries):
        print(*row, sep="|")


COMMANDS: Dict[str, Callable[..., None]] = {
    "profile": profile,
    "paje": paje,
    "perfetto": perfetto,
    "slog2": slog2,
    "otf2": otf2,
    "efficiency": efficiency,
    "waits": waits,
    "query": print_rows,
}

if __name__ == "__main__":
    COMMANDS[sys.argv[1]](*sys.argv[2:])
