"""Records of more ranks than one machine can run, through a mock probe."""

import json
from collections import Counter
from pathlib import Path

from harness.process import Failure, run
from harness.programs import FLAGS, SOURCES
from harness.rig import Rig
from tools.taut import RESULTS, Taut

CHECKOUT = SOURCES.parents[2]


def count_many_ranks(rig: Rig) -> int:
    return 64 if rig.options.quick else 1024


def build_many_ranks(rig: Rig) -> Path:
    directory = rig.programs.directory
    if (directory / "many_ranks").exists():
        return directory / "many_ranks"
    glib = run(["pkg-config", "--cflags", "--libs", "glib-2.0"],
               directory).output.split()
    run(["cc", *FLAGS, "-std=gnu11", f"-I{CHECKOUT}", "-o", "many_ranks",
         SOURCES / "many_ranks.c", *CHECKOUT.glob("runtime/core/*.c"),
         *CHECKOUT.glob("runtime/record/*.c"),
         CHECKOUT / "tests/unit/mock_probe.c",
         CHECKOUT / "tests/unit/fake_clock.c", *glib, "-ldl", "-lm",
         "-pthread"], directory)
    return directory / "many_ranks"


def record_many_ranks(taut: Taut, program: Path, directory: Path, ranks: int,
                      calls: int) -> Counter[str]:
    steps = calls // 5 // ranks
    settings = run([taut.taut, "resolve", taut.spec], directory).output.strip()
    (directory / RESULTS / "record").mkdir(parents=True)
    run(["env", f"TAUT_SETTINGS={settings}", f"TAUT_DIR={directory / RESULTS}",
         f"TAUT_LIVE={directory / 'live'}", program, str(ranks), str(steps)],
        directory)
    return Counter(MPI_Irecv=2 * steps * ranks, MPI_Isend=2 * steps * ranks,
                   MPI_Waitall=steps * ranks)


def check_finished(directory: Path, made: Counter[str]) -> None:
    """The epilog has read every call, paired every message and analysed."""
    summary = json.loads((directory / RESULTS / "summary.json").read_text())
    trace = summary["trace"]
    if (trace["calls"] < sum(made.values())
            or trace["paired"] != made["MPI_Isend"]
            or not summary["critical_path"]):
        raise Failure(f"the epilog found {trace} of {dict(made)}")
