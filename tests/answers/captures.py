# SPDX-License-Identifier: GPL-2.0
"""LISTER RANGES SNAPSHOT: the tool's decoder finds the ranges that OpenCSD's full decoder does."""

import re
import subprocess
import sys
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

from snapshot import RAW, sources_of, write_recording

RANGE = re.compile(r"ID:(\w+); OCSD_GEN_TRC_ELEM_INSTR_RANGE\(exec range=(\w+):\[(\w+)\].*?\) (E i?BR)?(?![(nl])")


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def joined(ranges):
    """Join each range to the one before it, unless a branch was taken between them."""
    whole = []
    for start, end, is_taken in ranges:
        if whole and whole[-1][1:] == (start, False):
            start = whole.pop()[0]
        whole.append((start, end, is_taken))
    return whole


def main(lister, ranges, snapshot):
    listing = output_of(lister, "-ss_dir", snapshot, "-decode_only", "-logstdout", "-no_time_print")
    wanted = defaultdict(list)
    for trace_id, start, end, taken in RANGE.findall(listing):
        wanted[int(trace_id, 16)].append((int(start, 16), int(end, 16), bool(taken)))
    threads = {0, 1} | {int(tid, 16) for tid in re.findall(r"CTXTID=(\w+)", listing)}
    count = 0
    for n, source in enumerate(sources_of(Path(snapshot))):
        trace_id = source["registers"][source["kind"][1][1]]
        write_recording(Path(f"{n}.data"), source, threads)
        lines = map(str.split, output_of(ranges, f"{n}.data").splitlines())
        ours = joined((int(start, 16), int(end, 16), taken == "1") for start, end, taken in lines)
        theirs = joined(next(iter(wanted.values())) if source["flags"] == RAW else wanted[trace_id])
        for at, pair in enumerate(zip_longest(ours, theirs)):
            if pair[0] != pair[1]:
                shown = [[[hex(word) for word in each] for each in side[max(at - 1, 0) : at + 2]] for side in (ours, theirs)]
                sys.exit(f"ID {trace_id:#x}, range {at} of {len(theirs)}:\nours   {shown[0]}\ntheirs {shown[1]}")
        count += len(theirs)
    print(count)


main(*sys.argv[1:])
