# SPDX-License-Identifier: GPL-2.0
"""judge.py PROGRAM SPECIFICATION SEED ROUNDS: give main.c random lists, whole and damaged.

What it prints has to agree with a reading of the same bytes by Python's own codecs.
"""

import codecs
import json
import random
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

KEYS = ["serial", "first_boottime_ns", "last_boottime_ns", "count", "kind", "cause", "cpu", "bytes", "pid", "command", "error", "component", "message", "held_ns"]
TEXTS = {"kind", "cause", "command", "component", "message"}
PIECES = [b"perf", b"etm1", b"etm1: ", b" ", b"-", b"NAME", b"%s%n", b"\\", b"\\1", b"\\000",
          b"\\400", b'"', b"\t", b"\n", b"\r", b"\x1b[2J", b"\xc0\xae", b"\xe0\x9f\xbf", b"\xed\xa0\x80",
          b"\xf0\x8f\xbf\xbf", b"\xf4\x90\x80\x80", b"\xf8\x88\x80\x80", b"\xe2\x82",
          *(c.encode() for c in "\x7f\x9b\xa0\xfc\u07ff\u0800\u2028\u202e\ud7ff\uffff\U00010000\U0010ffff")]
BATCH = 50

codecs.register_error("own", lambda error: (chr(error.object[error.start]), error.start + 1))


def some_text():
    text = b"".join(random.choice(PIECES + [bytes([random.randrange(1, 256)])] * 8)
                    for _ in range(random.randrange(6)))
    special = random.choice([rb"[^ -\[\]-~]", rb"[\t\n]"])
    return re.sub(special, lambda match: b"\\%03o" % match[0][0], text)


def some_field(key, causes):
    if random.random() < 0.1:
        return b"-"
    if key in ("kind", "cause") and random.random() < 0.9:
        return random.choice(causes if key == "cause" else ["refusal", "notice", "gap", "hold"]).encode()
    if key in TEXTS:
        return some_text()
    return b"%d" % random.choice([0, 2**64 - 1, random.getrandbits(random.choice([4, 7, 32, 44, 64]))])


def some_list(causes):
    data = bytearray()
    for _ in range(random.choice([0, 1, 5, 20, 64])):
        keys = KEYS + ["message"] * random.choice([0, 0, 1, 3])
        data += b"\t".join(some_field(key, causes) for key in keys) + b"\n"
    for _ in range(random.choice([0, 0, 1, 20])):
        at = random.randrange(len(data) + 1)
        data[at:at + random.choice([0, 1, 1, 30])] = random.choice(PIECES + [b"", b"\0", b"9", b"+"])
    return bytes(data[:random.choice([None, None, None, random.randrange(len(data) + 1)])])


def value_of(key, field):
    if field == b"-":
        return None
    if key in TEXTS:
        field = re.sub(rb"\\(?!000)([0-3][0-7]{2})", lambda match: bytes([int(match[1], 8)]), field)
        return field.decode("utf-8", "own")
    if not field.isdigit() or int(field) >= 2**64:
        raise ValueError
    return int(field)


def reading_of(lines):
    for line in lines:
        fields = line.split(b"\t")
        try:
            if len(fields) >= len(KEYS) and 0 not in line:
                yield {key: value_of(key, field) for key, field in zip(KEYS, fields)}
        except ValueError:
            pass


def printed(name):
    text = Path(name).read_bytes().decode()
    for c in set(text) - {"\n"}:
        assert unicodedata.category(c) not in ("Cc", "Zl", "Zp") and c != "\u202e", (name, c)
    return text


def judge(name, causes):
    """Return the causes that were explained, and how many lines were taken and left out."""
    lines = re.findall(rb"[^\n]*\n|[^\n]+", Path(name).read_bytes())
    wanted = sorted(reading_of(line.rstrip(b"\n") for line in lines), key=lambda e: e["serial"] or 0)
    found = json.loads(printed(name + ".json"))
    assert [{key: entry[key] for key in KEYS} for entry in found["entries"]] == wanted, name
    assert found["lines_left_out"] == len(lines) - len(wanted), name

    rows = printed(name + ".text").split("\n\n")[0].rstrip("\n").split("\n")[1:]
    assert len(rows) == len(wanted), name
    for row, entry in zip(rows, found["entries"]):
        assert re.search(r" %s +.* \[\d+\]$" % ("-" if entry["bytes"] is None else entry["bytes"]), row), name
        assert entry["cure"], name
        assert ("newer than this" in entry["explanation"]) == (entry["cause"] not in causes), entry
    return {entry["cause"] for entry in wanted}, len(wanted), found["lines_left_out"]


def main(program, specification, seed, rounds):
    causes = re.findall(r"^\t\t([a-z_]+)\t", Path(specification).read_text(), re.MULTILINE)
    seen, taken, left_out = set(), 0, 0
    random.seed(seed)
    for _ in range(int(rounds) // BATCH):
        names = [f"list{n}" for n in range(BATCH)]
        for name in names:
            with open(name, "wb") as file:
                file.write(some_list(causes))
        subprocess.run([program, *names], check=True)
        for name in names:
            some, good, bad = judge(name, causes)
            seen, taken, left_out = seen | some, taken + good, left_out + bad
    assert causes and seen > set(causes) and left_out
    print(f"{len(causes)} causes; {taken} lines read, and {left_out} damaged ones left out")


main(*sys.argv[1:])
