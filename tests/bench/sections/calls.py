"""What a tool adds to each MPI call: time, bytes of trace, and memory."""

from collections import defaultdict
from statistics import median
from typing import Optional

from harness import markdown
from harness.markdown import at_most, number
from harness.rig import Rig, interleave
from harness.workload import Loop, Sample, run_loop
from tools.taut import Taut
from tools.tool import Tool

LOOPS = [Loop("allreduce", 1), Loop("self", 1), Loop("pingpong", 2),
         Loop("halo", 2)]
CLOCK = Loop("clock", 1)
NAMES = [loop.name for loop in LOOPS]

CALLS_A_RANK = 1_000_000
QUICK_CALLS_A_RANK = 100_000
SLOW_TOOL_DIVISOR = 5

TARGET_SHARE_OF_PROFILER = 3
TARGET_SHARE_OF_TRACER = 4
TARGET_TIMES_CLOCK = 1.5
TARGET_BYTES = 2
TARGET_MIB = 3


def middle(values: list[float]) -> Optional[float]:
    return median(values) if values else None


def empty(loop: Loop) -> Loop:
    """The run without calls that stands for all loops started this way."""
    return loop._replace(name="halo")


class Measurements:
    def __init__(self, rig: Rig, loops: list[Loop]) -> None:
        self.rig = rig
        self.loops = loops
        self.calls = QUICK_CALLS_A_RANK if rig.options.quick else CALLS_A_RANK
        self.samples: dict[tuple[Tool, Loop], list[Sample]] = defaultdict(list)
        self.exit_ns: dict[tuple[Tool, Loop], list[int]] = defaultdict(list)
        self.bytes: dict[tuple[Tool, Loop], list[float]] = defaultdict(list)

    @property
    def method(self) -> str:
        return ("Nanoseconds, writing included; the median of "
                f"{self.rig.options.repetitions} runs of {self.calls:,} calls "
                "a rank.")

    def take(self) -> None:
        rig = self.rig
        tools = [rig.bare, *rig.tools]
        rounds = rig.options.repetitions
        for loop in dict.fromkeys(map(empty, self.loops)):
            for tool in interleave(tools, rounds):
                self._time_exit(tool, loop)
        runs = [(tool, loop) for loop in self.loops for tool in tools]
        for tool, loop in interleave([(rig.bare, CLOCK), *runs], rounds):
            self._time_loop(tool, loop)

    def _time_exit(self, tool: Tool, loop: Loop) -> None:
        with self.rig.attempt(tool, "empty run") as directory:
            sample = run_loop(self.rig, tool, directory, loop, 0)
            self.exit_ns[tool, loop].append(sample.after_loop)

    def _time_loop(self, tool: Tool, loop: Loop) -> None:
        calls = self.calls // (SLOW_TOOL_DIVISOR if tool.slow else 1)
        with self.rig.attempt(tool, loop.title) as directory:
            sample = run_loop(self.rig, tool, directory, loop, calls)
            self.samples[tool, loop].append(sample)
            tool.finish(directory)
            self.rig.verify(tool, loop.title, directory, sample.calls)
            if tool.traces:
                size = sum(path.stat().st_size
                           for path in tool.trace_files(directory))
                self.bytes[tool, loop].append(
                    size / sum(sample.calls.values()))

    def clock_ns(self) -> Optional[float]:
        return middle([sample.past_tool / self.calls
                       for sample in self.samples[self.rig.bare, CLOCK]])

    def bare_ns(self, loop: Loop) -> Optional[float]:
        return middle([(sample.through_tool if loop.binding
                        else sample.past_tool) / sample.calls_a_rank
                       for sample in self.samples[self.rig.bare, loop]])

    def added_ns(self, tool: Tool, loop: Loop) -> Optional[float]:
        """In the loop, and in making the exit longer than an empty run's."""
        samples = self.samples[tool, loop]
        exits = self.exit_ns[tool, empty(loop)]
        # A Fortran run has no blocks past the tool to subtract.
        baseline = self.bare_ns(loop) if loop.binding else 0
        if not samples or not exits or baseline is None:
            return None
        looping = median(sample.through_tool - sample.past_tool
                         for sample in samples)
        writing = min(sample.after_loop for sample in samples) - min(exits)
        return (looping + max(writing, 0)) / samples[0].calls_a_rank - baseline

    def bytes_a_call(self, tool: Tool, loop: Loop) -> Optional[float]:
        return middle(self.bytes[tool, loop])

    def added_mib(self, tool: Tool, loop: Loop) -> Optional[float]:
        measured, bare = (
            [sample.peak_kib for sample in self.samples[each, loop]]
            for each in (tool, self.rig.bare))
        if not measured or not bare:
            return None
        return (median(measured) - median(bare)) / 1024


def measure(rig: Rig) -> None:
    measurements = Measurements(rig, LOOPS)
    measurements.take()
    print_time(rig, measurements)
    print_bytes(rig, measurements)
    print_memory(rig, measurements)


def row(rig: Rig, tool: Tool, values: list[Optional[float]],
        style: str = ".1f") -> list[str]:
    return [tool.name, *(number(value, style) + rig.mark(tool, name)
                         for name, value in zip(NAMES, values))]


def print_time(rig: Rig, measured: Measurements) -> None:
    clock = measured.clock_ns()
    markdown.heading(
        "Time added to an MPI call",
        f"{measured.method} The row `bare` has no tool, so it shows the "
        "noise.")
    rows = [["the call itself", *(number(measured.bare_ns(loop))
                                  for loop in LOOPS)],
            ["two clock reads", *[number(clock)] * len(LOOPS)]]
    for tool in sorted([rig.bare, *rig.tools], key=lambda tool: tool.traces):
        added = [measured.added_ns(tool, loop) for loop in LOOPS]
        rows.append(row(rig, tool, added))
        if isinstance(tool, Taut):
            rows += peer_target(rig, measured, tool)
            if tool.traces and clock is not None:
                limit = TARGET_TIMES_CLOCK * clock
                rows.append([f"target: {TARGET_TIMES_CLOCK} × two reads",
                             *(at_most(ns, limit, ".1f") for ns in added)])
    markdown.table(["", *NAMES], rows)


def peer_target(rig: Rig, measured: Measurements,
                taut: Taut) -> list[list[str]]:
    """Taut against the best peer of its kind on each loop, if any ran."""
    peers = [tool for tool in rig.tools
             if tool.traces == taut.traces and not isinstance(tool, Taut)]
    if not peers:
        return []
    share, kind = ((TARGET_SHARE_OF_TRACER, "tracer") if taut.traces
                   else (TARGET_SHARE_OF_PROFILER, "profiler"))
    cells = [f"target: 1/{share} of the best {kind}"]
    for loop in LOOPS:
        costs = [measured.added_ns(peer, loop) for peer in peers]
        best = min((ns for ns in costs if ns is not None), default=None)
        cells.append("" if best is None else at_most(
            measured.added_ns(taut, loop), best / share, ".1f"))
    return [cells]


def print_bytes(rig: Rig, measured: Measurements) -> None:
    rows = []
    for tool in rig.tools:
        if tool.traces:
            sizes = [measured.bytes_a_call(tool, loop) for loop in LOOPS]
            rows.append(row(rig, tool, sizes, ".2f"))
            if isinstance(tool, Taut):
                rows.append(["target", *(at_most(size, TARGET_BYTES)
                                         for size in sizes)])
    if rows:
        markdown.heading(
            "Bytes for a traced call",
            "All of the trace's files (for Taut, `record/` once packed) over "
            "the calls made; the median of the same runs.")
        markdown.table(["", *NAMES], rows)


def print_memory(rig: Rig, measured: Measurements) -> None:
    markdown.heading(
        "Memory added to a rank",
        "MiB of peak resident memory, shared mappings and libraries "
        "included; the median of the same runs.")
    rows = []
    for tool in rig.tools:
        added = [measured.added_mib(tool, loop) for loop in LOOPS]
        rows.append(row(rig, tool, added))
        if isinstance(tool, Taut):
            rows.append(["target", *(at_most(mib, TARGET_MIB)
                                     for mib in added)])
    markdown.table(["", *NAMES], rows)
