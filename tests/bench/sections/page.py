"""The size of report.html, and how soon it opens."""

import json

from harness import markdown
from harness.many_ranks import CHECKOUT, build_many_ranks, record_many_ranks
from harness.markdown import at_most
from harness.process import Failure, run
from harness.rig import Rig
from sections.finish import cost
from tools.taut import RESULTS

CASES = [(2, 5_000_000), (10_000, 5_000_000)]
QUICK_CASES = [(2, 200_000), (300, 200_000)]
TARGET_MB = 10
TARGET_SECONDS = 2


def measure(rig: Rig) -> None:
    taut = rig.tracing_taut()
    if not taut:
        return
    markdown.heading(
        "report.html",
        "A halo exchange, recorded through a mock probe. The CPU times are "
        "of `taut report`, which analyses the same trace, without and with "
        "`--html`. The page is opened once in headless Chromium without a "
        "GPU, and timed until it is painted.")
    program = build_many_ranks(rig)
    rows = []
    for ranks, calls in QUICK_CASES if rig.options.quick else CASES:
        with rig.attempt(taut, f"the report of {ranks} ranks") as directory:
            record_many_ranks(taut, program, directory, ranks, calls)
            text_s, _ = cost(rig, [taut.taut, "report", RESULTS], directory)
            page_s, mib = cost(
                rig, [taut.taut, "report", "--html", "page.html", RESULTS],
                directory)
            shown = json.loads(run(
                ["node", CHECKOUT / "tests/system/readers/page.js",
                 "page.html"], directory).output)
            if (f"Ranks{ranks:,}" not in shown["header"]
                    or "timeline" not in shown["sections"]):
                raise Failure(f"the page shows {shown}")
            rig.verified[taut.name] += 1
            size = (directory / "page.html").stat().st_size / 1e6
            seconds = shown["milliseconds"] / 1000
            rows.append([f"{ranks:,}", f"{calls:,}", f"{text_s:.2f}",
                         f"{page_s:.2f}", f"{mib:.0f}", f"{size:.1f}",
                         at_most(size, TARGET_MB), f"{seconds:.2f}",
                         at_most(seconds, TARGET_SECONDS)])
    markdown.table(["ranks", "calls", "text: CPU, s", "page: CPU, s",
                    "peak MiB", "MB", "target", "opens in, s", "target"], rows)
