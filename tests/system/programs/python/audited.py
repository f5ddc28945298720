"""Turns cProfile on and off under an audit hook, inside which Python runs pending calls."""
import cProfile
import sys


def step() -> None:
    pass


sys.addaudithook(lambda event, arguments: None)
step()
for _ in range(2):
    with cProfile.Profile():
        step()
    step()
