"""Count calls in the OTF2 traces that three of the peers write."""

from collections import Counter
from pathlib import Path

from harness.process import Failure, run
from harness.programs import Programs


def count_calls(programs: Programs, directory: Path) -> Counter[str]:
    anchors = list(directory.rglob("*.otf2"))
    if len(anchors) != 1:
        raise Failure(f"found {len(anchors)} OTF2 traces, not one")
    listing = run([programs.otf2_count, anchors[0]], directory).output
    counts: Counter[str] = Counter()
    for line in listing.splitlines():
        calls, _, region = line.partition(" ")
        # The library's warnings come through too.
        if calls.isdigit():
            counts[region.partition("(")[0]] += int(calls)
    return counts
