"""A strict reader of SLOG2 2.0.6. It asserts all that Jumpshot relies on, previews included.

Usage: slog2.py facts FILE        prints the shape of the tree, the legend and the maps as JSON
       slog2.py foreign FILE      the same for a file of TAU's, which keeps fewer rules
       slog2.py list FILE         prints the facts, and then a line for each drawable
       slog2.py trimmed FILE      the same, where previews may stand for only some drawables
"""

import json
import math
import struct
import sys
from collections import Counter
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Sequence, Tuple

from ledger import Thread
from timeline import Arrow, Bar, Timeline

EVENT, STATE, ARROW = 0, 1, 2
SHAPE_NAMES = "event", "state", "arrow"
PREVIEWS = {EVENT: -1, ARROW: -2, STATE: -3}
LAYERS = (ARROW, EVENT), (STATE,)
INFO_FORMATS = {"h": "h", "d": "i", "l": "q", "x": "i", "X": "q", "e": "f", "E": "d"}
HEADER_BYTES = 108


class Extent(NamedTuple):
    offset: int
    size: int


class Place(NamedTuple):
    start: float
    end: float
    depth: int
    position: int
    extent: Extent


class Weight(NamedTuple):
    inclusive: float
    exclusive: float
    members: int


class Category(NamedTuple):
    name: str
    shape: int
    colour: int
    types: str
    weight: Weight


class Drawable(NamedTuple):
    start: float
    end: float
    category: int
    lines: Tuple[int, ...]
    info: Tuple[Any, ...]


class Shadow(NamedTuple):
    start: float
    end: float
    shape: int
    lines: Tuple[int, ...]
    weights: Dict[int, Weight]


class LineMap(NamedTuple):
    title: str
    columns: List[str]
    rows: Dict[int, Tuple[int, ...]]


class Block:
    """A part of the file, which must be read to its last byte."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, layout: str) -> Tuple[Any, ...]:
        values = struct.unpack_from(">" + layout, self.data, self.at)
        self.at += struct.calcsize(">" + layout)
        return values

    def count(self, layout: str = "i") -> int:
        count: int = self.take(layout)[0]
        assert count >= 0, f"a count is {count}"
        return count

    def counted_bytes(self) -> bytes:
        return bytes(self.take(f"{self.count('h')}s")[0])

    def string(self) -> str:
        return self.counted_bytes().decode()

    def place(self) -> Place:
        start, end, depth, position = self.take("ddhi")
        return Place(start, end, depth, position, Extent(*self.take("qi")))

    def vertices(self, shape: int) -> Tuple[Tuple[float, ...], Tuple[int, ...]]:
        count, *fields = self.take("hdi" if shape == EVENT else "hdidi")
        assert count == len(fields) // 2, f"shape {shape} has {count} vertices"
        assert shape != STATE or fields[1] == fields[3], "a state joins two lines"
        return tuple(fields[::2]), tuple(fields[1::2])

    def skip_methods(self) -> None:
        self.take(f"{self.count('h')}i")

    def finish(self) -> None:
        assert self.at == len(self.data), f"{len(self.data) - self.at} bytes of a block are unread"


def assert_in_order(items: Sequence[Any]) -> None:
    keys = [(item.start, -item.end) for item in items]
    assert keys == sorted(keys), "a list is not in the order of painting"


class Slog2:
    """`is_ours` adds the rules that TAU's converter does not keep."""

    def __init__(self, path: Path, is_ours: bool = True, is_trimmed: bool = False) -> None:
        self.data, self.is_ours, self.is_trimmed = path.read_bytes(), is_ours, is_trimmed
        self.extents: List[Extent] = []
        self.places: List[Place] = []
        self.drawables: List[Drawable] = []  # children's before their parent's
        self.homes: Dict[Tuple[Any, ...], Place] = {}
        self.previews: List[Tuple[List[Shadow], slice]] = []

        header = Block(self.data[:HEADER_BYTES])
        assert header.string() == "SLOG 2.0.6"
        self.children, _, depth, largest = header.take("hihi")
        legend, _, maps, root, directory, _, _ = (Extent(*header.take("qi")) for _ in range(7))
        header.finish()
        self.categories = self.read_categories(self.block(legend))
        self.maps = self.read_maps(self.block(maps))
        self.root = self.read_node(root)
        self.check_directory(self.block(directory))
        assert self.children >= 2 and self.root.depth == depth
        assert largest >= max(extent.size for extent in self.extents), "a block is too large"
        self.check_layout()
        self.check_lines()
        self.own_times = self.find_own_times()
        for shadows, members in self.previews:
            self.check_preview(shadows, members)
        if is_ours:
            self.check_whole()

    def block(self, extent: Extent) -> Block:
        assert HEADER_BYTES <= extent.offset <= len(self.data) - extent.size, f"{extent} is outside"
        self.extents.append(extent)
        return Block(self.data[extent.offset:extent.offset + extent.size])

    def read_categories(self, block: Block) -> Dict[int, Category]:
        categories = {}
        for _ in range(block.count()):
            index, name = block.take("i")[0], block.string()
            shape, colour, _, _ = block.take("iIbb")
            labels = [block.string() for _ in range(block.count("h"))]
            types = block.string()
            block.skip_methods()
            assert index not in categories and len(labels) - len(types) in (0, 1), name
            assert shape in PREVIEWS and (index >= 0 or index == PREVIEWS[shape]), name
            categories[index] = Category(name, shape, colour, types, Weight(*block.take("ffq")))
        block.finish()
        return categories

    def read_maps(self, block: Block) -> List[LineMap]:
        maps = []
        for _ in range(block.count()):
            title, columns = block.string(), [block.string() for _ in range(block.count())]
            rows = [block.take(f"{1 + len(columns)}i") for _ in range(block.count())]
            block.skip_methods()
            maps.append(LineMap(title, columns, {row[0]: row[1:] for row in rows}))
            assert len(set(maps[-1].rows.values())) == len(rows), f"lines coincide in {title}"
        block.finish()
        return maps

    def read_drawable(self, block: Block, shapes: Sequence[int]) -> Drawable:
        is_composite, index = block.take("bi")
        category, info = self.categories[index], Block(block.counted_bytes())
        assert not is_composite and index >= 0 and category.shape in shapes
        values = tuple(
            info.string() if letter == "s" else info.take(INFO_FORMATS[letter])[0]
            for letter in category.types
        )
        info.finish()
        times, lines = block.vertices(category.shape)
        assert not self.is_ours or times[0] <= times[-1], f"{category.name} runs backwards"
        return Drawable(min(times), max(times), index, lines, values)

    def read_shadow(self, block: Block, shapes: Sequence[int]) -> Shadow:
        index, info_size = block.take("ih")
        shape = self.categories[index].shape
        times, lines = block.vertices(shape)
        start, end, members = block.take("ddq")
        rows = [block.take("iffq") for _ in range(block.count())]
        assert index < 0 and info_size == 0 and shape in shapes
        assert rows and members == sum(row[3] for row in rows), "a shadow's counts differ"
        if self.is_ours:
            assert start <= times[0] <= times[-1] <= end, "a shadow's mean is outside it"
            assert [row[1] for row in rows] == sorted(row[1] for row in rows)
        return Shadow(start, end, shape, lines, {row[0]: Weight(*row[1:]) for row in rows})

    def read_node(self, extent: Extent) -> Place:
        block = self.block(extent)
        place, own = block.place(), []
        assert place.extent == extent and place.start < place.end, place
        for shapes in LAYERS:
            drawables = [self.read_drawable(block, shapes) for _ in range(block.count())]
            assert_in_order(drawables)
            own += drawables
        for drawable in own:
            assert place.start <= drawable.start and drawable.end <= place.end, drawable
            assert self.homes.setdefault(drawable[:4], place) is place, f"{drawable} has a twin"
        children = [self.read_child(block) for _ in range(block.count())]
        block.finish()
        assert len(children) <= self.children and bool(children) == (place.depth > 0), place
        if children:
            assert {child.depth for child in children} == {place.depth - 1}, place
            starts = [child.start for child in children] + [place.end]
            ends = [place.start] + [child.end for child in children]
            if not self.is_ours:  # TAU's first leaf begins with its first drawable
                starts[0] = min(starts[0], place.start)
            assert starts == ends, f"its children do not tile {place}"
        self.drawables += own
        self.places.append(place)
        return place

    def read_child(self, block: Block) -> Place:
        stub, shadows, first = block.place(), [], len(self.drawables)
        for shapes in LAYERS:
            layer = [self.read_shadow(block, shapes) for _ in range(block.count())]
            assert_in_order(layer)
            shadows += layer
        assert self.read_node(stub.extent) == stub, f"{stub} differs from its node"
        self.previews.append((shadows, slice(first, len(self.drawables))))
        return stub

    def check_directory(self, block: Block) -> None:
        rows = [block.take("hiddqi") for _ in range(block.count())]
        block.finish()
        listed = [Place(row[2], row[3], row[0], row[1], Extent(*row[4:])) for row in rows]
        assert sorted(listed) == sorted(self.places), "the directory differs from the tree"
        for depth in range(self.root.depth + 1):
            positions = [place.position for place in self.places if place.depth == depth]
            assert positions == sorted(set(positions)), f"level {depth} is out of order"

    def check_layout(self) -> None:
        at = HEADER_BYTES
        for extent in sorted(self.extents):
            assert extent.offset == at, f"blocks do not meet at {at}"
            at += extent.size
        assert at == len(self.data), "bytes follow the last block"

    def check_lines(self) -> None:
        used = {line for drawable in self.drawables for line in drawable.lines}
        assert self.maps and all(used <= set(line_map.rows) for line_map in self.maps)

    def find_own_times(self) -> List[float]:
        """Each state's time outside those nested in it, as the viewer nests them."""
        drawables = self.drawables
        states = [at for at, one in enumerate(drawables)
                  if self.categories[one.category].shape == STATE]
        own_times = [0.0] * len(drawables)
        stacks: Dict[int, List[int]] = {}
        for at in sorted(states, key=lambda at: (drawables[at].start, -drawables[at].end)):
            state = drawables[at]
            stack = stacks.setdefault(state.lines[0], [])
            while stack and drawables[stack[-1]].end < state.end:
                assert drawables[stack.pop()].end <= state.start, f"{state} is not nested"
            own_times[at] = state.end - state.start
            if stack:
                own_times[stack[-1]] -= own_times[at]
            stack.append(at)
        return own_times

    def check_weight(self, weight: Weight, members: List[int], length: float) -> None:
        assert weight.members == len(members), f"{weight} stands for {len(members)} drawables"
        inclusive = sum(self.drawables[at].end - self.drawables[at].start for at in members)
        exclusive = sum(self.own_times[at] for at in members)
        for share, seconds in (weight.inclusive, inclusive), (weight.exclusive, exclusive):
            is_right = math.isclose(share * length, seconds, rel_tol=1e-5, abs_tol=1e-10)
            assert is_right or not self.is_ours, f"{weight} of {length} s is not {seconds} s"

    def check_preview(self, shadows: List[Shadow], subtree: slice) -> None:
        unseen: Dict[Tuple[Tuple[int, ...], int], List[int]] = {}
        for at, drawable in enumerate(self.drawables[subtree], subtree.start):
            unseen.setdefault((drawable.lines, drawable.category), []).append(at)
        assert len({(shadow.shape, shadow.lines) for shadow in shadows}) == len(shadows)
        for shadow in shadows:
            shown: List[Drawable] = []
            for category, weight in shadow.weights.items():
                members = unseen.pop((shadow.lines, category))
                assert self.categories[category].shape == shadow.shape
                if self.is_trimmed:
                    assert 0 < weight.members <= len(members), f"{shadow} has too many members"
                else:
                    self.check_weight(weight, members, shadow.end - shadow.start)
                shown += (self.drawables[at] for at in members)
            start, end = min(one.start for one in shown), max(one.end for one in shown)
            assert start <= shadow.start and shadow.end <= end, f"{shadow} is too wide"
            assert self.is_trimmed or (start, end) == shadow[:2], f"{shadow} is too narrow"
        assert self.is_trimmed or not unseen, f"no shadow stands for {list(unseen)[:5]}"

    def check_whole(self) -> None:
        members: Dict[int, List[int]] = {}
        for at, drawable in enumerate(self.drawables):
            assert self.root.start < drawable.start and drawable.end < self.root.end, "no margin"
            members.setdefault(drawable.category, []).append(at)
        for index, category in self.categories.items():
            assert index < 0 or index in members, f"{category.name} is unused"
            self.check_weight(category.weight, members.get(index, []),
                              self.root.end - self.root.start)

    def facts(self) -> Dict[str, object]:
        categories = [self.categories[drawable.category] for drawable in self.drawables]
        shapes = Counter(category.shape for category in categories)
        return {
            "depth": self.root.depth,
            "start_s": self.root.start,
            "end_s": self.root.end,
            "states": shapes[STATE],
            "arrows": shapes[ARROW],
            "events": shapes[EVENT],
            "counts": Counter(category.name for category in categories),
            "maps": [[one.title, one.columns, list(one.rows.values())] for one in self.maps],
        }


def nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


def read_slog2(results: Path) -> Timeline:
    file = Slog2(results / "trace.slog2")
    rows = next(line_map.rows for line_map in file.maps if line_map.title == "Thread View")
    threads: Dict[int, Thread] = {line: (row[0], row[-1]) for line, row in rows.items()}
    timeline = Timeline({}, [])
    for drawable in file.drawables:
        category, thread = file.categories[drawable.category], threads[drawable.lines[0]]
        start, end = nanoseconds(drawable.start), nanoseconds(drawable.end)
        if category.shape == ARROW:
            head = threads[drawable.lines[1]], end
            timeline.arrows.append(Arrow((thread, start), head, drawable.info[1]))
        elif category.shape == STATE:
            details = (detail.partition("=") for detail in drawable.info[0].split())
            polls = {name: int(calls) for name, _, calls in details if name.startswith("MPI_")}
            timeline.bars.setdefault(thread, []).append(
                Bar(start, end, category.name, sum(polls.values()) or 1, polls or None)
            )
    # The file does not say which lines are lanes; the ledgers know only threads that call MPI.
    return timeline._replace(bars={
        thread: bars for thread, bars in timeline.bars.items()
        if any(bar.name.startswith("MPI_") for bar in bars)
    })


def main(command: str, path: str) -> None:
    file = Slog2(Path(path), command != "foreign", command == "trimmed")
    print(json.dumps(file.facts()), flush=True)
    for one in file.drawables if command in ("list", "trimmed") else []:
        category = file.categories[one.category]
        fields = (SHAPE_NAMES[category.shape], *one.lines, nanoseconds(one.start),
                  nanoseconds(one.end), category.name, *one.info)
        sys.stdout.buffer.write(("|".join(map(str, fields)) + "\n").encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
