"""Usage: manual.py TAUT PAGE.scd

Prints the page, with each of these lines replaced by scdoc text:

    @commands       a subsection for each command that `taut --help` lists
    @help NAME...   the same for TAU's commands
    @keys           what `taut templates --keys` lists
    @table CELL     the table in docs/*.md that has a row beginning with CELL
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator, List


def ask(taut: str, *words: str) -> str:
    return subprocess.check_output([taut, *words]).decode()


def prose(text: str) -> str:
    """Markdown's code and links, as one line of scdoc."""
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text)
    text = re.sub(r"([\\*_]|^[-.#\[|:;])", r"\\\1", text)
    return re.sub(r"`([^`]+)`", r"*\1*", text)


def literal(text: str) -> str:
    return "```\n" + text.replace("\\", "\\\\") + "\n```"


def entry(term: str, *lines: str) -> str:
    return "\n".join([term] + ["\t" + prose(line) for line in lines if line])


def option_entries(lines: List[str]) -> Iterator[str]:
    for line in lines:
        term, meaning = re.split(r" {2,}", line.strip(), maxsplit=1)
        yield entry(prose("`" + term + "`"), meaning + ".")


def paragraphs(help_text: str) -> Iterator[str]:
    """GLib's headings are dropped, and whatever is laid out in columns stays as it is."""
    for block in help_text.strip().split("\n\n"):
        heading, *rest = block.split("\n")
        if heading == "Usage:":
            yield literal(rest[0].strip())
        elif heading == "Application Options:":
            yield from option_entries(rest)
        elif heading == "Checks:":
            yield "The checks are:"
            yield from option_entries(rest)
        elif heading == "Help Options:":
            continue
        elif "  " in block or heading.lower().startswith("usage:"):
            yield literal(block)
        else:
            yield prose(" ".join([heading] + rest).rstrip(".") + ".")


def subsections(taut: str, names: List[str]) -> Iterator[str]:
    for name in names:
        yield "## " + name
        yield from paragraphs(ask(taut, "help", name))


def keys(taut: str) -> Iterator[str]:
    listing, formats = ask(taut, "templates", "--keys").rsplit("\n\n", 1)
    for name, syntax, meaning in re.findall(r"^(\w+) +(.*)\n +(.*)", listing, re.MULTILINE):
        yield entry(prose(f"`{name}`: {syntax}"), meaning)
    yield prose(formats.strip())


def table(docs: Path, cell: str) -> Iterator[str]:
    tables = [
        found
        for page in sorted(docs.glob("*.md"))
        for found in re.findall(r"(?:^\|.*\n)+", page.read_text("utf-8"), re.MULTILINE)
        if f"\n| {cell} |" in found
    ]
    if not tables:
        sys.exit(f"no table in {docs} has a row that begins with {cell}")
    for row in tables[0].splitlines()[2:]:
        name, second, *rest = (part.strip() for part in re.split(r"(?<!\\)\|", row)[1:-1])
        yield entry(prose(f"`{name.replace('`', '')}`: {second.replace('`', '')}"), *rest)


def expand(taut: str, source: Path, line: str) -> Iterator[str]:
    directive, _, argument = line.partition(" ")
    if directive == "@commands":
        listing = ask(taut, "--help").split("\nExamples:")[0]
        yield from subsections(taut, re.findall(r"^  (\w+)", listing, re.MULTILINE))
    elif directive == "@help":
        yield from subsections(taut, argument.split())
    elif directive == "@keys":
        yield from keys(taut)
    elif directive == "@table":
        yield from table(source.parent.parent, argument)
    else:
        yield line


def main(taut: str, source: Path) -> None:
    for line in source.read_text("utf-8").splitlines():
        sys.stdout.buffer.write(("\n\n".join(expand(taut, source, line)) + "\n").encode())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
