"""Calls before, in and after child processes, which leave through _exit."""

import multiprocessing
import os
import sys


def in_parent() -> None:
    pass


def in_child() -> None:
    pass


def task(number: int) -> int:
    return number


if __name__ == "__main__":
    for _ in range(3):
        in_parent()
    if os.fork() == 0:
        for _ in range(5):
            in_child()
        os.execv("/bin/sh", ["sh", "-c", ":"])
    os.wait()
    for _ in range(2):
        in_parent()
    for method in sys.argv[1:]:
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(sum(pool.map(task, range(16))))
