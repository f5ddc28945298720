"""Lays a timeline beside the ledger, call by call and message by message."""

from collections import Counter
from typing import Dict, Iterator, List, Set, Tuple

from ledger import Entry, Ledger, Message, Place, Thread, messages_of
from timeline import GAP, POLLING, Bar, Moment, Timeline


def check_bar(bar: Bar, entries: List[Entry], place: Place) -> None:
    functions = [entry.function for entry in entries]
    if bar.name.endswith(POLLING):
        is_right = (
            len(entries) == bar.calls
            and bar.name[: -len(POLLING)] in functions
            and bar.calls_by_function in (None, Counter(functions))
            and not any(entry.notes for entry in entries)
        )
    else:
        is_right = functions == [bar.name]
    assert is_right, f"{place} is shown as {bar}, but was {entries[:5]}"


def positions(bars: List[Bar], call_count: int) -> Iterator[Tuple[int, Bar]]:
    """Calls before the gap, if there is one, count from the start; the others, from the end."""
    gaps = sum(bar.name == GAP for bar in bars)
    hidden = call_count - sum(bar.calls for bar in bars if bar.name != GAP)
    assert hidden >= 0 and gaps == (hidden > 0), f"{gaps} gaps hide {hidden} calls"
    position = 0
    for bar in bars:
        yield position, bar
        position += hidden if bar.name == GAP else bar.calls


class Comparison:
    """Making one asserts that all that is shown is true. `facts` tells how much is shown."""

    def __init__(self, ledger: Ledger, timeline: Timeline) -> None:
        self.ledger = ledger
        self.shown: Dict[Place, Bar] = {}
        self.gaps: Dict[Thread, Tuple[int, Bar]] = {}
        for thread, bars in timeline.bars.items():
            self.place_bars(thread, bars)
        self.messages = messages_of(ledger)
        self.drawn = self.place_arrows(timeline)

    def place_bars(self, thread: Thread, bars: List[Bar]) -> None:
        entries = self.ledger[thread]
        bars = sorted(bar for bar in bars if bar.name == GAP or bar.name.startswith("MPI_"))
        for earlier, later in zip(bars, bars[1:]):
            assert earlier.end <= later.start, f"{earlier} overlaps {later} in {thread}"
        for position, bar in positions(bars, len(entries)):
            if bar.name == GAP:
                self.gaps[thread] = position, bar
            else:
                check_bar(bar, entries[position:position + bar.calls], (thread, position))
                self.shown[thread, position] = bar

    def place_arrows(self, timeline: Timeline) -> List[Message]:
        starts: Dict[Moment, Place] = {(at[0], bar.start): at for at, bar in self.shown.items()}
        ends: Dict[Moment, Place] = {(at[0], bar.end): at for at, bar in self.shown.items()}
        # No call of the test programs sends two messages that one call receives.
        undrawn = {(message.sender, message.receiver): message for message in self.messages}
        drawn = []
        for arrow in timeline.arrows:
            assert arrow.tail[1] < arrow.head[1], f"{arrow} runs backwards"
            route = starts[arrow.tail], ends[arrow.head]
            assert route in undrawn, f"no message, or no second one, took the route {route}"
            drawn.append(undrawn.pop(route))
            assert arrow.size in (None, drawn[-1].size), f"{arrow} stands for {drawn[-1]}"
        return drawn

    def follows_gaps(self, message: Message) -> bool:
        ends = message.sender, message.receiver
        return all(thread in self.gaps and at > self.gaps[thread][0] for thread, at in ends)

    def misplacement(self) -> int:
        """How far the bars stick out of the true calls, from the origin that suits them best."""
        pairs = [
            (self.ledger[thread][at].start - bar.start,
             self.ledger[thread][at + bar.calls - 1].end - bar.end)
            for (thread, at), bar in self.shown.items()
        ]
        return max(max(early for early, _ in pairs) - min(late for _, late in pairs), 0)

    def facts(self) -> Dict[str, object]:
        visible = [
            message for message in self.messages
            if message.sender in self.shown and message.receiver in self.shown
        ]
        drawn: Set[Message] = set(self.drawn)
        return {
            "threads": len({thread for thread, _ in self.shown}),
            "all_threads": len(self.ledger),
            "ranks_with_arrows": sorted(
                {end[0][0] for message in drawn for end in (message.sender, message.receiver)}
            ),
            "functions": sorted({bar.name for bar in self.shown.values()}),
            "folded_calls": sum(
                bar.calls for bar in self.shown.values() if bar.name.endswith(POLLING)
            ),
            "gap_starts_s": [bar.start / 1e9 for _, bar in self.gaps.values()],
            "messages": len(self.messages),
            "visible_messages": len(visible),
            "arrows": len(drawn),
            "visible_after_gaps": sum(map(self.follows_gaps, visible)),
            "arrows_after_gaps": sum(map(self.follows_gaps, drawn)),
            "first_without_arrow": [message for message in visible if message not in drawn][:3],
            "misplacement_s": self.misplacement() / 1e9,
        }
