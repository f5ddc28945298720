"""Print the results."""

import textwrap
from typing import Optional, Sequence

FAILED = "failed"


def heading(title: str, explanation: str) -> None:
    print(f"## {title}\n")
    paragraph(explanation)


def paragraph(text: str) -> None:
    print(textwrap.fill(text, 100, break_on_hyphens=False), end="\n\n",
          flush=True)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Short rows are padded with empty cells."""
    if not rows:
        return
    cells = [[*row, *[""] * (len(header) - len(row))]
             for row in [header, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)


def number(value: Optional[float], style: str = ".1f") -> str:
    return FAILED if value is None else format(value, style)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def at_most(value: Optional[float], limit: float, style: str = "g",
            unit: str = "") -> str:
    """A target, and whether `value` meets it."""
    outcome = FAILED if value is None else verdict(value <= limit)
    return f"≤ {limit:{style}}{unit}: {outcome}"
