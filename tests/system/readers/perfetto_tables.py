"""Usage: perfetto_tables.py RESULTS. Prints all that Perfetto shows, without its own numbers."""

import sys
from pathlib import Path

from perfetto import query

PLACES = """create view place as
    select track.id, coalesce(process.name, '') || '/' || coalesce(process.pid, '') || '/' ||
        coalesce(thread.name, '') || '/' || coalesce(track.name, '') as name
    from track left join thread_track on thread_track.id = track.id left join thread using (utid)
    left join process_counter_track on process_counter_track.id = track.id
    left join process on process.upid = coalesce(thread.upid, process_counter_track.upid)"""
BARS = """create perfetto table bar as
    select slice.id, arg_set_id,
        place.name || ' ' || ts || ' ' || dur || ' ' || depth || ' ' || slice.name as name
    from slice join place on place.id = track_id"""
TABLES = [
    "select 'track', name from place",
    "select 'slice', name from bar",
    """select 'argument', name, key, display_value from bar join args using (arg_set_id)
        where key not like '%iid'""",
    """select 'flow', tail.name, head.name
        from flow join bar tail on tail.id = slice_out join bar head on head.id = slice_in""",
    "select 'counter', name, ts, value from counter join place on place.id = track_id",
]

if __name__ == "__main__":
    rows = query(Path(sys.argv[1]), PLACES, BARS, *TABLES)
    print("\n".join(sorted("\t".join(row) for row in rows)))
