# SPDX-License-Identifier: GPL-2.0
"""TOOL SYMFS SEED ROUNDS FILE...: damage recordings at random, and give them to a tool built with ASan.

It has to end in time, with one of its statuses, with a word on any failure, and with valid output.
"""

import random
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

from events import threads_of

VALUES = (0, 1, 7, 8, 0x7F, 0xFF, 0xFFFF, 0x7FFFFFFF, 0xFFFFFFFF, 1 << 40, 1 << 63, (1 << 64) - 8, (1 << 64) - 1)


def words_of(data):
    """Return the positions of the words in the header and the records, and where the trace is."""
    start, size = struct.unpack_from("<QQ", data, 40)
    words, chunks, at = [*range(0, start, 8), *range(start + size, min(start + size + 512, len(data) - 8), 8)], [], start
    while at < start + size:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        words += range(at, at + min(length, 256), 8)
        extra = struct.unpack_from("<Q", data, at + 8)[0] if kind == 71 else 0
        chunks += [(at + length, extra)] if extra else []
        at += length + extra
    return words, chunks


def damage(rng, sound, words, chunks):
    data = bytearray(sound)
    for _ in range(rng.choice((1, 1, 2, 4, 16))):
        way, at = rng.random(), rng.choice(words)
        if way < 0.3:
            size = rng.choice((2, 4, 8))
            at += rng.randrange(0, 8, size)
            data[at : at + size] = rng.choice(VALUES).to_bytes(8, "little")[:size]
        elif way < 0.5:
            data[at + rng.randrange(8)] ^= 1 << rng.randrange(8)
        elif way < 0.6:
            other = rng.choice(words)
            data[at : at + 8] = data[other : other + 8]
        else:
            start, size = rng.choice(chunks)
            for _ in range(rng.choice((1, 10, 100))):
                data[start + rng.randrange(size)] = rng.randrange(256)
    return data[: rng.randrange(len(data))] if rng.random() < 0.1 else data


def main(tool, symfs, seed, rounds, *paths):
    rng = random.Random(int(seed))
    seeds = [(data, *words_of(data)) for data in (Path(path).read_bytes() for path in paths)]
    commands = (["timeline"], ["timeline", "-o", "a.svg"], ["timeline", "--trigger", "mark"], ["last"], ["coverage"])
    statuses = Counter()
    for n in range(int(rounds)):
        Path("damaged.data").write_bytes(damage(rng, *rng.choice(seeds)))
        Path("timeline.json").unlink(missing_ok=True)
        command = [tool, *commands[n % len(commands)], "--symfs", symfs, "-i", "damaged.data"]
        ran = subprocess.run(command, capture_output=True, timeout=120, check=False)
        said = ran.stderr.decode()
        if ran.returncode not in range(4) or "Sanitizer" in said or "runtime error" in said or (ran.returncode and not said):
            sys.exit(f"round {n}: {' '.join(command)} ends with {ran.returncode}:\n{said[:3000]}")
        if Path("timeline.json").exists():
            threads_of("timeline.json")
        statuses[ran.returncode] += 1
    for status in range(4):
        print(f"status_{status} {statuses[status]}")


main(*sys.argv[1:])
