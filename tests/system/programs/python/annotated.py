"""Written for TAU."""

import time

import pytau
import tau


def step() -> None:
    pass


def begin(timer: int) -> None:
    pytau.start(timer)


timer = pytau.profileTimer("solve", "int (void)")
phase = pytau.phase("setup")
residual = pytau.registerEvent("residual")
pytau.setNode(0)
pytau.metadata("mesh", 128)
pytau.start(phase)
for number in range(3):
    begin(timer)
    time.sleep(0.01)
    pytau.event(residual, number)
    pytau.stop(timer)
pytau.stop()
step()
tau.run("step(); step(); print('run')")
tau.runctx("for _ in range(count): step()", globals(), {"count": 4})
step()
pytau.dbDump()
