"""Sets a profiler on two threads, beside an audit hook; prints its events."""

import profile
import sys
import threading


def step() -> None:
    len("")


def watch() -> None:
    events = []
    sys.setprofile(lambda _frame, event, _argument: events.append(event))
    step()
    sys.setprofile(None)
    step()
    print(*events)


sys.addaudithook(lambda _event, _arguments: None)
watch()
thread = threading.Thread(target=watch)
thread.start()
thread.join()
profile.Profile().runctx("step()", globals(), locals())
step()
