"""many_profiles.py RANKS: writes tauprofile.xml, with three sorts of rank.

The hundred ranks after the middle have more to do in the first region, and
the last rank in the second; the others wait for them.
"""

import random
import sys

REGIONS = [*(f"kernel {i}" for i in range(18)), "MPI_Barrier()"]
SPAN_US = 4_000_000


def definitions() -> str:
    names = [".TAU application", *REGIONS]
    events = "".join(
        f'<event id="{i}"><name>{name}</name>'
        f'<group>{"MPI" if "MPI" in name else "TAU_USER"}</group></event>\n'
        for i, name in enumerate(names))
    return ('<profile_xml>\n<definitions thread="*">\n<metric id="0">'
            f"<name>TIME</name></metric>\n{events}</definitions>\n"
            "</profile_xml>\n")


def profile(rank: int, ranks: int) -> str:
    times = [random.randint(99_000, 101_000) for _ in REGIONS[:-1]]
    times[0] += 2_000_000 * (0 <= rank - ranks // 2 < 100)
    times[1] += 2_000_000 * (rank == ranks - 1)
    times.append(SPAN_US - sum(times))
    rows = "".join(f"{i} 10 0 {time} {time}\n"
                   for i, time in enumerate(times, 1))
    thread = f"{rank}.0.0.0"
    return (f'<profile_xml>\n<thread id="{thread}" node="{rank}" context="0" '
            f'thread="0">\n</thread>\n<profile thread="{thread}">\n'
            '<name>final</name>\n<interval_data metrics="0">\n'
            f"0 1 {10 * len(times)} 0 {SPAN_US}\n{rows}</interval_data>\n"
            "</profile>\n</profile_xml>\n")


def main() -> None:
    ranks = int(sys.argv[1])
    random.seed(1)
    with open("tauprofile.xml", "w", encoding="ascii") as file:
        file.write(definitions())
        file.writelines(profile(rank, ranks) for rank in range(ranks))


if __name__ == "__main__":
    main()
