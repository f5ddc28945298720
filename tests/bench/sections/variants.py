"""What Taut adds to a call beyond plain C loops on Open MPI."""

import shutil
from dataclasses import replace

from harness import markdown
from harness.markdown import at_most, number
from harness.mpirun import MPICH, OPEN_MPI
from harness.rig import Rig
from harness.workload import Loop
from sections import calls
from tools.taut import Taut
from tools.tool import Tool

STEADY = [loop for loop in calls.LOOPS if loop.ranks == 1]
LOOPS = [
    *(loop._replace(mpi=mpi, binding=binding) for mpi in (OPEN_MPI, MPICH)
      for binding in ("mpi", "mpi_f08") for loop in STEADY),
    *(loop._replace(mpi=MPICH) for loop in calls.LOOPS),
    *(Loop(name, 1) for name in ("crowd", "crowd-reversed", "crowd-wildcard",
                                 "varying", "varying-wildcard")),
    *(loop._replace(thread_multiple=True) for loop in STEADY),
]


def measure(rig: Rig) -> None:
    tauts: list[Tool] = [tool for tool in rig.tools if isinstance(tool, Taut)]
    if not tauts:
        return
    loops = [loop for loop in LOOPS if not missing(loop)]
    measured = calls.Measurements(replace(rig, tools=tauts), loops)
    measured.take()

    clock = measured.clock_ns()
    markdown.heading(
        "Time added to an MPI call: variants",
        f"{measured.method} A Fortran call cannot go past the tool, so its "
        "baseline is the bare runs in between. `crowd` has 1,000 receives and "
        "1,000 sends in flight, and ends them with one `MPI_Waitall` or, "
        "reversed, with an `MPI_Wait` each. `varying` draws a tag and a size "
        "for each message. A wildcard receive names neither source nor tag.")
    markdown.paragraph(
        f"Two clock reads: {number(clock)}. The target is "
        f"{calls.TARGET_TIMES_CLOCK} × two reads.")
    absent = sorted({command for loop in LOOPS for command in missing(loop)})
    if absent:
        markdown.paragraph(f"Skipped {len(LOOPS) - len(loops)} loops: "
                           f"{', '.join(absent)} not found.")
    markdown.table(
        ["", "the call itself", "noise",
         *(title for taut in tauts for title in (taut.name, "target"))],
        [row(measured, loop) for loop in loops])


def missing(loop: Loop) -> list[str]:
    commands = [loop.mpi.launcher, loop.mpi.c_compiler]
    if loop.binding:
        commands.append(loop.mpi.fortran_compiler)
    return [command for command in commands if not shutil.which(command)]


def row(measured: calls.Measurements, loop: Loop) -> list[str]:
    rig = measured.rig
    clock = measured.clock_ns()
    cells = [loop.title, number(measured.bare_ns(loop)),
             "" if loop.binding else number(measured.added_ns(rig.bare, loop))]
    for taut in rig.tools:
        added = measured.added_ns(taut, loop)
        cells += [number(added) + rig.mark(taut, loop.title),
                  "" if clock is None else at_most(
                      added, calls.TARGET_TIMES_CLOCK * clock, ".1f")]
    return cells
