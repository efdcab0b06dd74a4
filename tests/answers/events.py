# SPDX-License-Identifier: GPL-2.0
"""Read a timeline in JSON. As a program: FILE NAME prints the stack of each slice of that name."""

import json
import signal
import sys
from collections import defaultdict
from decimal import Decimal


def threads_of(path):
    """Return each thread's slices in order, with times in nanoseconds and a parent. They must nest."""
    with open(path, encoding="utf-8") as file:
        events = json.load(file, parse_float=Decimal)["traceEvents"]
    threads = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            event["start"] = int(event["ts"] * 1000)
            event["end"] = event["start"] + int(event["dur"] * 1000)
            threads[event["tid"]].append(event)
    for slices in threads.values():
        slices.sort(key=lambda event: event["start"])
        parent = None
        for event in slices:
            while parent and parent["end"] < event["start"]:
                parent = parent["parent"]
            assert event["start"] < event["end"], event
            assert not parent or (parent["start"] < event["start"] and event["end"] < parent["end"]), event
            event["parent"] = parent
            parent = event
    return threads


def all_of(event):
    """Return the names of the slice and its callers, outermost first."""
    return [*all_of(event["parent"]), event["name"]] if event else []


def stack_of(event):
    """The same from main() on, if that is among them."""
    names = all_of(event)
    return names[names.index("main") :] if "main" in names else names


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for _, slices in sorted(threads_of(sys.argv[1]).items()):
        for each in slices:
            if each["name"] == sys.argv[2]:
                print(*stack_of(each)[:-1], sep=" > ")
