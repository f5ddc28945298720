"""pool.py METHOD: four workers read sixteen files, and leave through _exit or by a signal."""

import multiprocessing
import sys
from pathlib import Path

if __name__ == "__main__":
    paths = [Path(f"{sys.argv[1]}-{number}") for number in range(16)]
    for path in paths:
        path.write_bytes(bytes(100))
    with multiprocessing.get_context(sys.argv[1]).Pool(4) as pool:
        assert pool.map(Path.read_bytes, paths) == [bytes(100)] * 16
