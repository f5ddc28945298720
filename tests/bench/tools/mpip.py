"""mpiP, at its cheapest: without call sites."""

from collections import Counter
from pathlib import Path

from harness.process import Command
from tools.tool import Tool


class MpiP(Tool):
    name = "mpip"

    def __init__(self, prefix: Path) -> None:
        self.library = prefix / "lib" / "libmpiP.so"

    def launcher(self) -> Command:
        return ["env", f"LD_PRELOAD={self.library}", "MPIP=-k 0"]

    def counts(self, directory: Path) -> Counter[str]:
        """Sum the rows `NAME SITE * COUNT ...` of the time statistics."""
        counts: Counter[str] = Counter()
        for report in directory.glob("*.mpiP"):
            in_times = False
            for line in report.read_text().splitlines():
                words = line.split()
                if line.startswith("@---"):
                    in_times = "Callsite Time statistics" in line
                elif in_times and words[2:3] == ["*"]:
                    counts[f"MPI_{words[0]}"] += int(words[3])
        return counts
