"""Run a command, timing it and whatever holds its report FIFO open."""

import os
import select
import shlex
import signal
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

Command = Sequence[Union[str, Path]]

SILENCE_LIMIT_S = 600
GRACE_S = 5
TOOL_VARIABLES = ("LD_PRELOAD", "TAU_", "SCOREP_", "EZTRACE_", "MPIP")


class Failure(Exception):
    """A measurement could not be taken."""


@dataclass
class Outcome:
    output: str = ""
    seconds: float = 0
    report: str = ""
    report_closed_ns: int = 0


def run(command: Command, directory: Path,
        fifo: Optional[Path] = None) -> Outcome:
    """Run `command` in `directory`; raise Failure unless it succeeds.

    The user's own settings for the tools are kept out of its environment.
    """
    words = [str(word) for word in command]
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(TOOL_VARIABLES)}
    with ExitStack() as stack:
        report = None
        if fifo:
            os.mkfifo(fifo)
            report = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
            stack.callback(os.close, report)
        started = time.monotonic()
        try:
            child = subprocess.Popen(
                words, cwd=directory, env=environment, start_new_session=True,
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT)
        except OSError as error:
            raise Failure(f"{words[0]}: {error.strerror}") from error
        stack.enter_context(child)
        stack.callback(_stop, child)
        outcome = _collect(child, report)
        status = child.wait()
        outcome.seconds = time.monotonic() - started
    if status != 0:
        last_words = " ".join(outcome.output.split())[-400:]
        raise Failure(f"`{shlex.join(words)}` ended with status {status}: "
                      f"{last_words}")
    return outcome


def _collect(child: "subprocess.Popen[bytes]",
             report: Optional[int]) -> Outcome:
    assert child.stdout
    output = child.stdout.fileno()
    outcome = Outcome()
    pending = {output} if report is None else {output, report}
    while output in pending:
        ready, _, _ = select.select(pending, [], [], SILENCE_LIMIT_S)
        now = time.monotonic_ns()
        if not ready:
            raise Failure(f"stopped after {SILENCE_LIMIT_S} s without output")
        source = report if report in ready else output
        assert source is not None
        text = os.read(source, 1 << 16).decode(errors="replace")
        if source == output:
            outcome.output += text
        else:
            outcome.report += text
            outcome.report_closed_ns = now
        if not text:
            pending.remove(source)
    return outcome


def _stop(child: "subprocess.Popen[bytes]") -> None:
    """Ask first: mpirun's ranks have their own groups, and it ends them."""
    if child.poll() is not None:
        return
    os.killpg(child.pid, signal.SIGTERM)
    try:
        child.wait(GRACE_S)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
