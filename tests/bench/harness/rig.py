"""The state that sections share: options, tools, scratch space, problems."""

import shutil
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Optional, Sequence, TypeVar

from harness.process import Failure
from harness.programs import Programs
from tools.taut import Taut
from tools.tool import Tool

Item = TypeVar("Item")


@dataclass
class Rig:
    options: Namespace
    programs: Programs
    bare: Tool
    tools: list[Tool]
    # (tool's name, what it was measuring) -> the first thing that went wrong
    problems: dict[tuple[str, str], str] = field(default_factory=dict)
    verified: Counter[str] = field(default_factory=Counter)

    def tracing_taut(self) -> Optional[Taut]:
        return next((tool for tool in self.tools
                     if isinstance(tool, Taut) and tool.traces), None)

    @contextmanager
    def attempt(self, tool: Tool, subject: str) -> Iterator[Path]:
        """Lend an empty directory for one run. A failure ends only that run.

        Removing the directory at once keeps the write-back of one tool's
        trace out of the next tool's time.
        """
        if sys.stderr.isatty():
            print(f"\033[K{subject}: {tool.name}", end="\r", file=sys.stderr)
        directory = Path(tempfile.mkdtemp(dir=self.options.work))
        try:
            yield directory
        except (Failure, OSError) as error:
            self.complain(tool, subject, str(error))
        finally:
            shutil.rmtree(directory)
            if sys.stderr.isatty():
                print("\033[K", end="", file=sys.stderr, flush=True)

    def verify(self, tool: Tool, subject: str, directory: Path,
               made: Counter[str]) -> None:
        """Compare the calls in a tool's finished output with those made."""
        if tool is self.bare:
            return
        try:
            recorded = tool.counts(directory)
        except (Failure, OSError) as error:
            self.complain(tool, subject, f"counts not verified: {error}")
            return
        wrong = [f"{function} {recorded[function]:,} of {calls:,}"
                 for function, calls in made.items()
                 if recorded[function] != calls]
        if wrong:
            self.complain(tool, subject, "recorded " + ", ".join(wrong))
        else:
            self.verified[tool.name] += 1

    def complain(self, tool: Tool, subject: str, problem: str) -> None:
        self.problems.setdefault((tool.name, subject), problem)

    def mark(self, tool: Tool, subject: str) -> str:
        """What follows a figure that comes from a run with a problem."""
        return " (!)" if (tool.name, subject) in self.problems else ""


def interleave(items: Sequence[Item], rounds: int) -> Iterator[Item]:
    """Every item once a round, starting one further on each time."""
    for turn in range(rounds):
        first = turn % len(items)
        yield from items[first:]
        yield from items[:first]
