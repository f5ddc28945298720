"""The fixed costs: starting a process, and finishing a trivial step."""

from collections import defaultdict
from statistics import median

from harness import markdown
from harness.markdown import at_most, number
from harness.process import Failure, run
from harness.rig import Rig, interleave
from harness.workload import Loop, Sample, run_loop
from tools.taut import RESULTS, Taut
from tools.tool import Tool

SUBJECT = "start-up"
# These runs are short and MPI_Init is noisy, so there are more of them.
MORE_ROUNDS = 2
TARGET_START_MS = 3
TARGET_STEP_S = 0.2


def measure(rig: Rig) -> None:
    rounds = MORE_ROUNDS * rig.options.repetitions
    measure_start(rig, rounds)
    for tool in rig.tools:
        if isinstance(tool, Taut) and tool.traces:
            measure_trivial_step(rig, tool, rounds)


def measure_start(rig: Rig, rounds: int) -> None:
    samples: dict[Tool, list[Sample]] = defaultdict(list)
    for tool in interleave([rig.bare, *rig.tools], rounds):
        with rig.attempt(tool, SUBJECT) as directory:
            sample = run_loop(rig, tool, directory, Loop("halo", 1), 0,
                              stamped=True)
            samples[tool].append(sample)
            tool.finish(directory)
            rig.verify(tool, SUBJECT, directory, sample.calls)

    def milliseconds(tool: Tool) -> tuple[float, float]:
        return (min(sample.to_main for sample in samples[tool]) / 1e6,
                min(sample.to_initialised for sample in samples[tool]) / 1e6)

    markdown.heading(
        "Start-up",
        "Milliseconds added to a process, from before the tool's launcher; "
        f"the minimum of {rounds} runs on one rank.")
    if not samples[rig.bare]:
        return
    bare = milliseconds(rig.bare)
    rows = [["bare, in all", *map(number, bare)]]
    for tool in rig.tools:
        if not samples[tool]:
            rows.append([tool.name, markdown.FAILED])
            continue
        main, init = (a - b for a, b in zip(milliseconds(tool), bare))
        rows.append([
            tool.name, number(main), number(init) + rig.mark(tool, SUBJECT),
            at_most(init, TARGET_START_MS) if isinstance(tool, Taut) else ""])
    markdown.table(["", "to `main`", "to the end of `MPI_Init`", "target"],
                   rows)


def measure_trivial_step(rig: Rig, taut: Taut, rounds: int) -> None:
    times = []
    for _ in range(rounds):
        with rig.attempt(taut, "trivial step") as directory:
            outcome = run([taut.taut, "run", "-o", RESULTS, "--", "true"],
                          directory)
            if not (directory / RESULTS / "summary.json").exists():
                raise Failure("no summary was written")
            times.append(outcome.seconds)
    seconds = median(times) if times else None
    markdown.table(
        ["", "median, s", "worst, s", "target"],
        [["`taut run -- true`, finish included", number(seconds, ".3f"),
          number(max(times, default=None), ".3f"),
          at_most(seconds, TARGET_STEP_S)]])
