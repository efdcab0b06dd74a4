# SPDX-License-Identifier: GPL-2.0
"""DECODED TIMELINE: what protoc makes of Perfetto's format has the same slices as the JSON."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from events import threads_of

text = Path(sys.argv[1]).read_text()
assert not re.search(r"^ *\d+[: ]", text, re.MULTILINE), "the schema lacks a field"
names, tids, events = {}, {}, []
for packet in text.split("packet {")[1:]:
    fields = dict(re.findall(r'(\w+): "?([^"\n]*)', packet))
    if "event_names" in packet:
        names[fields["iid"]] = fields["name"]
    elif "thread {" in packet:
        tids[fields["uuid"]] = int(fields["tid"])
    elif "track_event" in packet:
        name = names[fields["name_iid"]] if fields["type"] == "TYPE_SLICE_BEGIN" else None
        events.append((int(fields["timestamp"]), tids[fields["track_uuid"]], name))

stacks, found = defaultdict(list), set()
for time, tid, name in sorted(events, key=lambda event: event[0]):
    if name:
        stacks[tid].append((name, time))
    else:
        found.add((tid, *stacks[tid].pop(), time))
wanted = {(tid, e["name"], e["start"], e["end"]) for tid, slices in threads_of(sys.argv[2]).items() for e in slices}
assert found == wanted, sorted(found ^ wanted)[:5]
