"""device_work.py FORMAT RESULTS: the timeline has the work of programs/gpu/ranks.c, in order."""

import os
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Dict, List, NamedTuple, Tuple

from timeline import read_quietly

QUEUE = "OpenCL device 0, queue "
LAUNCHERS = {
    "add": "clEnqueueNDRangeKernel", "twice": "clEnqueueNDRangeKernel",
    "copy to device": "clEnqueueWriteBuffer", "copy on device": "clEnqueueCopyBuffer",
    "copy to host": "clEnqueueReadBuffer", "fill on device": "clEnqueueFillBuffer",
}
BYTES = {"copy to device": 4096, "copy on device": 512, "copy to host": 100, "fill on device": 256}
SLICES = """select 'slice', process.name, thread.name, slice.name, ts, ts + dur,
    coalesce(extract_arg(slice.arg_set_id, 'debug.bytes'),
             extract_arg(slice.arg_set_id, 'args.bytes'), 0),
    coalesce((select tail.ts from flow join slice tail on tail.id = slice_out
              where slice_in = slice.id), -1)
    from slice join thread_track on track_id = thread_track.id join thread using (utid)
    join process using (upid) order by ts"""
FAULTS = "select 'fault', name from stats where value > 0 and severity != 'info'"


class Slice(NamedTuple):
    name: str
    start: int
    end: int
    size: int = 0
    launched_at: int = -1


Lines = Dict[Tuple[int, str], List[Slice]]


def read_by_perfetto(path: Path) -> Lines:
    lines: Lines = defaultdict(list)
    for row in read_quietly("node", str(Path(__file__).with_name("tp-query.js")),
                            os.environ["TAUT_TRACE_PROCESSOR"], str(path), FAULTS, SLICES):
        assert row.startswith("slice\t"), row
        process, thread, name, *numbers = row.split("\t")[1:]
        lines[int(process.split()[1]), thread].append(Slice(name, *map(int, numbers)))
    return lines


def read_otf2(path: Path) -> Lines:
    names = {}
    for row in read_quietly("otf2-print", "-G", str(path)):
        found = re.match(r'LOCATION +(\d+) +Name: "([^"]*)".* Type: (\w+)', row)
        if found:
            assert found[2].startswith(QUEUE) == (found[3] == "ACCELERATOR_STREAM"), row
            names[found[1]] = found[2]
    lines: Lines = defaultdict(list)
    starts: Dict[str, List[int]] = defaultdict(list)
    for row in read_quietly("otf2-print", str(path)):
        found = re.match(r'(ENTER|LEAVE) +(\d+) +(\d+) +Region: "([^"]*)"', row)
        if found and found[1] == "ENTER":
            starts[found[2]].append(int(found[3]))
        elif found:
            lines[int(found[2]) % 2**32, names[found[2]]].append(
                Slice(found[4], starts[found[2]].pop(), int(found[3])))
    return lines


def check_rank(lines: Lines, rank: int, has_links: bool) -> None:
    first, second = lines[rank, QUEUE + "0"], lines[rank, QUEUE + "1"]
    assert [work.name for work in first] == [
        "copy to device", *["add"] * (3 + rank), "twice", "copy on device", "copy to host"], first
    assert [work.name for work in second] == ["fill on device"], second
    calls = sorted((call for (owner, _), line in lines.items() for call in line
                    if owner == rank and re.match("clEnqueue|clFinish", call.name)),
                   key=lambda call: call.start)
    all_work = first + second
    assert [call.name for call in calls[:-1]] == [LAUNCHERS[work.name] for work in all_work], calls
    for work, call, following in zip(all_work, calls, all_work[1:] + second):
        assert call.start <= work.start <= work.end, (call, work)
        assert following is work or work.end <= following.start, (work, following)
        if has_links:
            assert (work.launched_at, work.size) == (call.start, BYTES.get(work.name, 0)), work
    assert first[-1].end <= calls[-3].end and second[0].end <= calls[-1].end, "the waits end early"


def main(viewer_format: str, results: Path) -> None:
    files = {"perfetto": "trace.pftrace", "chrome": "trace.json"}
    lines = (read_by_perfetto(results / files[viewer_format]) if viewer_format in files
             else read_otf2(results / "otf2/traces.otf2"))
    for rank in 0, 1:
        check_rank(lines, rank, viewer_format in files)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
