# SPDX-License-Identifier: GPL-2.0
"""TIMELINE TRANSFERS MAPPINGS SYMFS: compare a timeline with the branches that QEMU recorded.

The mappings are stock perf's, and the functions are binutils'. A call is a BL or a BLR, or any
other way to the entry of another function. A stub of the PLT is part of the call that it serves.
"""

import re
import subprocess
import sys
from bisect import bisect_right
from collections import defaultdict
from functools import cache
from pathlib import Path

from events import threads_of

IDLE = 1 << 40
JUMPS = ("jump", "indirect")


def binutils(tool, *words):
    return subprocess.run([f"aarch64-linux-gnu-{tool}", *words], capture_output=True, text=True, errors="replace", check=False).stdout


class Image:
    def __init__(self, path):
        self.name = Path(path).name
        self.names = defaultdict(set)
        self.cold = set()
        for line in (binutils("nm", "-C", path) + binutils("nm", "-CD", path)).splitlines():
            found = re.fullmatch(r"(\w{16}) [tTwW] ([^$][^@]*).*", line)
            if found:
                self.names[int(found[1], 16)].add(found[2])
                if ".cold" in found[2]:
                    self.cold.add(int(found[1], 16))
        found = re.findall(r" pc=(\w+)\.\.(\w+)", binutils("readelf", "-wf", path))
        self.ends = {int(start, 16): int(end, 16) for start, end in found}
        sections = {
            name: range(int(start, 16), int(start, 16) + int(size, 16))
            for name, start, size in re.findall(r"(\S+) +PROGBITS +(\w+) \w+ (\w+) \w+ +AX", binutils("readelf", "-SW", path))
        }
        self.entries = sorted(set(self.ends) | set(self.names) | {section.start for section in sections.values()})
        self.plt = [sections[name] for name in sections if name.endswith("plt")]
        offset, address = re.search(r"LOAD +(\w+) (\w+) .* R E", binutils("readelf", "-lW", path)).groups()
        self.shift = int(address, 16) - int(offset, 16)

    def function_at(self, address):
        return self.entries[bisect_right(self.entries, address) - 1]

    def is_veneer(self, address):
        """The linker puts those for the Cortex-A53's errata between the functions."""
        return address >= self.ends.get(self.function_at(address), address + 1)


image_at = cache(Image)


def read_mappings(path, symfs):
    """Return, for each thread, the mappings of each program that it has run."""
    programs = defaultdict(lambda: [[]])
    for line in Path(path).read_text().splitlines():
        if found := re.search(r"COMM exec: .*:\d+/(\d+)$", line):
            programs[int(found[1])].append([])
        elif found := re.search(r"FORK\((\d+):(\d+)\):\((\d+):(\d+)\)", line):
            mappings = programs[int(found[4])][-1]
            programs[int(found[2])] = [mappings if found[1] == found[3] else list(mappings)]
        elif found := re.search(r"MMAP2 \d+/(\d+): \[(\w+)\((\w+)\) @ (\w+) .*\]: ..x. (.*)", line):
            start, size, offset = (int(found[n], 16) for n in (2, 3, 4))
            image = image_at("vdso" if found[5] == "[vdso]" else symfs + found[5])
            programs[int(found[1])][-1].append((range(start, start + size), start - offset - image.shift, image))
    return programs


class Thread:
    def __init__(self, programs):
        self.programs = programs
        self.calls = []
        self.stack = []
        self.stub = None

    def locate(self, address):
        for addresses, bias, image in reversed(self.programs[0]):
            if address in addresses:
                return image, address - bias
        sys.exit(f"nothing is mapped at {address:#x}")

    def enter(self, image, address, time, back):
        call = {"image": image, "address": address, "start": time, "end": None}
        self.calls.append(call)
        self.stack.append((back, call))

    def take(self, kind, end, target, time):
        if kind == "exec":
            self.programs.pop(0)
            self.stack = []
            return
        image, address = self.locate(target)
        is_stub = any(address in plt for plt in image.plt)
        if kind == "jump" and (image.is_veneer(address) or image.is_veneer(self.locate(end - 4)[1])):
            return
        # A direct branch may lead into the middle of a function, as when it passes over a BTI.
        if kind == "jump" and not is_stub:
            address = image.function_at(address)
        is_entry = image.function_at(address) == address and address not in image.cold
        if self.stub:
            (time, back), self.stub = self.stub, None
        elif kind == "call":
            back = end
        elif kind == "return" and any(back == target for back, _ in self.stack):
            back, call = self.stack.pop()
            call["end"] = time if back == target else None
            while back != target:
                back, _ = self.stack.pop()
            return
        elif kind in JUMPS and (is_stub or (is_entry and self.comes_from_another(end, image, address))):
            back, call = self.stack.pop() if self.stack else (0, {})
            call["end"] = time
        elif kind not in JUMPS and is_entry:
            back = 0
        else:
            return
        if is_stub:
            self.stub = time, back
        else:
            self.enter(image, address, time, back)

    def comes_from_another(self, end, image, address):
        source, last = self.locate(end - 4)
        return source is not image or source.function_at(last) not in (address, *image.cold)


def is_named(event, call):
    """A function with no symbol has its address for a name, or that of the stub that led to it."""
    names = call["image"].names.get(call["address"])
    if names:
        return event["name"] in names
    return event["name"].endswith(f"+{call['address']:#x}") or "+0x" not in event["name"]


def is_entry(event):
    """The tool also begins a slice where a jump or a return leads into the middle of a function."""
    return event["cat"] == "user" and "start" not in event.get("args", {})


def main(timeline, transfers, mappings, symfs):
    programs = read_mappings(mappings, symfs)
    shown = threads_of(timeline)
    threads = {tid: Thread(programs[tid]) for tid in shown}
    assert set(shown) == {tid for tid in programs if any(programs[tid])}, "a thread is missing"
    with open(transfers) as lines:
        for line in lines:
            tid, kind, *numbers = line.split()
            thread = threads.get(int(tid))
            if thread and (thread.programs[0] or kind == "exec"):
                thread.take(kind, *map(int, numbers))
    calls = timed = beyond = worst = 0
    for tid, thread in threads.items():
        events = [event for event in shown[tid] if is_entry(event)]
        for n, (event, call) in enumerate(zip(events, thread.calls)):
            if not is_named(event, call):
                names = call["image"].names.get(call["address"])
                before = [each["name"] for each in events[max(n - 5, 0) : n]]
                sys.exit(f"call {n} of thread {tid} is {event['name']}, not {names} at {call['address']:#x}: {before}")
            took = (call["end"] or 0) - call["start"]
            if 1000 <= took < IDLE:
                error = abs(event["end"] - event["start"] - took) / took
                timed += 1
                beyond += error > 0.1
                worst = max(worst, error)
                if error > 0.1:
                    print(f"{event['name']} at {event['ts']} took {took} ns, not {event['dur']} us", file=sys.stderr)
        assert len(events) == len(thread.calls), f"thread {tid} has {len(events)} calls, not {len(thread.calls)}"
        calls += len(events)
    print(f"threads {len(threads)}\ncalls {calls}\ntimed {timed}\nbeyond {beyond}\nworst_permille {worst * 1000:.0f}")


main(*sys.argv[1:])
