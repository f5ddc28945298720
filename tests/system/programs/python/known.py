"""Every kind of call, each a known number of times."""

import asyncio
import sys
import threading
import time
from typing import Iterator

import helper


class Solver:
    def solve(self) -> None:
        time.sleep(0.02)


class Stack(list):  # type: ignore[type-arg]
    pass


def tiny() -> None:
    pass


def produce() -> Iterator[int]:
    yield from range(4)


def fail(depth: int) -> None:
    if depth:
        fail(depth - 1)
    divmod(1, 0)


def after_failure() -> None:
    pass


async def coroutine() -> None:
    await asyncio.sleep(0)


def in_thread() -> None:
    pass


def work() -> None:
    for _ in range(5):
        in_thread()


def main() -> None:
    for _ in range(3):
        Solver().solve()
    Stack().count(sum(produce()))
    try:
        fail(2)
    except ZeroDivisionError:
        after_failure()
    asyncio.run(coroutine())
    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for _ in range(5000):
        tiny()
    print(helper.THIRD, sys.getprofile(), sys.path)
    sys.exit(3)


main()
