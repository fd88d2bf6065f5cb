"""Times picks among 1,000 records. Each pick indexes the list afresh, as a turn does."""

import itertools
import statistics
import time
from pathlib import Path

from supportbot.config.loader import load_flows
from supportbot.conversation.questions import Entry, Listing
from supportbot.understanding.picker import picker_for

NAMES = ["Kettle", "Desk Lamp", "Rucksack", "Wool Blanket", "Mug", "Boots", "Tent", "Radio", "Skateboard", "Helmet"]
COLOURS = ["black", "white", "red", "green", "blue", "navy", "yellow", "orange", "pink", "brown"]
MESSAGES = [
    "the blue desk lamp in size 4",
    "the one with the skatebaords",
    "the cheapest tent",
    "all the red mugs but the size 3",
    "the $412.50 one",
    "hi, I was hoping to send back the green rucksack that came last week, the size 7, as it is too small for me",
]


def main() -> None:
    flows = load_flows(Path(__file__).parent.parent / "examples" / "shop")
    records = [
        {"id": f"A{number}", "name": name, "price": number + 0.5, "options": {"colour": colour, "size": size}}
        for number, (name, colour, size) in enumerate(itertools.product(NAMES, COLOURS, range(1, 11)))
    ]
    listing = Listing(field="returning", entries=tuple(Entry(value=each["id"], record=each) for each in records))
    for message in MESSAGES:
        times = []
        for _ in range(20):
            start = time.perf_counter()
            choice = picker_for(listing, flows).pick(message, "asked")
            times.append(1000 * (time.perf_counter() - start))
        picked, left_open = len(choice.selection.rows), sum(map(len, choice.selection.open))
        print(f"median {statistics.median(times):4.1f} ms, slowest {max(times):5.1f} ms;", end=" ")
        print(f"{picked} picked and {left_open} left to ask about: {message}")


if __name__ == "__main__":
    main()
