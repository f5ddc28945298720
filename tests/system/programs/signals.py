"""signals.py WRAPPER...: signals a program under that wrapper in each way, and prints what came."""
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

LAST = signal.SIGRTMAX  # of signals that are pending together, it comes last


def listen(leaves_group: bool) -> None:
    wanted = signal.valid_signals()
    signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
    if leaves_group:
        os.setpgid(0, 0)
    else:
        assert input() == "typed"
    names = []
    print("ready", file=sys.stderr, flush=True)
    while (number := signal.sigwait(wanted)) != LAST:
        names.append(signal.Signals(number).name)
        print("got", file=sys.stderr, flush=True)
    print(*sorted(names))


class Job:
    """The wrapper leads a session, and has a terminal."""

    def __init__(self, *options: str):
        self.keyboard, terminal = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *sys.argv[1:], sys.executable, __file__, "--listen", *options],
            stdin=terminal, stderr=subprocess.PIPE, text=True)
        self.pid = self.process.pid
        os.write(self.keyboard, b"typed\n")
        self.expect("ready")

    def expect(self, word: str) -> None:
        assert self.process.stderr and word + "\n" in self.process.stderr

    def children(self) -> list[int]:
        listing = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text()
        return [int(pid) for pid in listing.split()]

    def end(self) -> None:
        os.kill(self.pid, LAST)
        self.process.communicate()
        assert self.process.returncode == 0


def signal_in_each_way() -> None:
    job = Job()
    os.write(job.keyboard, b"\x03")
    job.expect("got")
    os.killpg(job.pid, signal.SIGALRM)
    job.expect("got")

    # A second copy would merge with a first that was still pending, so the wrapper is held back.
    os.kill(job.pid, signal.SIGSTOP)
    os.waitpid(job.pid, os.WUNTRACED)
    os.killpg(job.pid, signal.SIGUSR1)
    job.expect("got")
    for pid in [job.pid, *job.children()]:
        os.kill(pid, signal.SIGTERM)
    job.expect("got")
    os.kill(job.pid, signal.SIGCONT)
    os.kill(job.pid, signal.SIGUSR2)
    job.end()

    job = Job("--leave-group")
    os.killpg(job.pid, signal.SIGTERM)
    job.end()


if sys.argv[1] == "--listen":
    listen("--leave-group" in sys.argv)
else:
    signal_in_each_way()
