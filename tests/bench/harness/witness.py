"""Check a tool's counts on an application whose calls are not known."""

from collections import Counter
from pathlib import Path

from harness.process import Command, run
from harness.rig import Rig
from tools.tool import Tool


def run_witnessed(rig: Rig, tool: Tool, subject: str, directory: Path,
                  ranks: int, program: Command) -> None:
    """The witness costs time, so this run is not one of the timed ones."""
    witness = [rig.programs.preload_first, rig.programs.witness]
    run(tool.job(ranks, [*witness, *program]), directory)
    made: Counter[str] = Counter()
    for line in (directory / "witness.txt").read_text().splitlines():
        function, calls = line.split()
        made[function] += int(calls)
    tool.finish(directory)
    rig.verify(tool, subject, directory, made)
