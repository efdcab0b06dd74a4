# SPDX-License-Identifier: GPL-2.0
"""FROM TO: copy a recording with each of the kernel's records and each piece of trace twice, and no features."""

import struct
import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
start, size = struct.unpack_from("<QQ", data, 40)
records, at = b"", start
while at < start + size:
    kind, _, length = struct.unpack_from("<IHH", data, at)
    length += struct.unpack_from("<Q", data, at + 8)[0] if kind == 71 else 0
    records += data[at : at + length] * (2 if kind < 64 or kind == 71 else 1)
    at += length
Path(sys.argv[2]).write_bytes(data[:48] + struct.pack("<Q48x", len(records)) + data[104:start] + records)
