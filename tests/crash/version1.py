# SPDX-License-Identifier: GPL-2.0
"""Write a crash in version 1 of the flight recorder's format, from Documentation/recorder.md alone.

usage: version1.py FILE [FLAW]

Every later cs-etm has to read this file, so nothing here may change with the format.
FLAW is a part to damage after its checksum was taken, or a seed: then parts are damaged before.
"""

import random
import struct
import sys

ID = 0x1122334455667789
ADDRESS, SIZE, PAGE = 0x90000000, 0x5000, 0x1000
END, STATES, SEALS, SLOTS, PAGES, TRACE = 0x200, 0x300, 0x310, 0x340, 0x1000, 0x3000
TEXT, MODULE = 0xFFFF800080010000, 0xFFFF800080020000

flaw = sys.argv[2] if len(sys.argv) > 2 else ""
chance = random.Random(int(flaw)) if flaw.isdigit() else None


def crc(data, value=ID & 0xFFFFFFFF):
    for byte in data:
        value ^= byte << 24
        for _ in range(8):
            value = (value << 1 ^ (0x04C11DB7 if value >> 31 else 0)) & 0xFFFFFFFF
    return value


def shaken(data):
    data = bytearray(data)
    while chance and chance.random() < 0.15:
        data[chance.randrange(min(len(data), 400))] = chance.choice([0, 1, 0x7F, 0x80, 0xFF, chance.randrange(256)])
    return bytes(data)


def sealed(data):
    data = shaken(data)
    return struct.pack("<I", crc(data)) + data


def page(content, address, data):
    return sealed(struct.pack("<IQ", content, address) + data.ljust(PAGE, b"\n" if content == 2 else b"\0"))


def branch(opcode, source, target):
    return struct.pack("<I", opcode | (target - source) // 4 & 0x3FFFFFF)


def stream(address, atoms):
    """A-Sync, Trace Info, Trace On, an address at EL1, and so many E atoms."""
    return bytes(11) + b"\x80\x01\x00\x04\x85" + bytes([address >> 2 & 0x7F, address >> 9 & 0x7F]) + \
        struct.pack("<Q", address)[2:] + b"\x31" + b"\xf7" * atoms


def framed(trace_id, data):
    """The data has to fill its frames, which hold 14 bytes each."""
    frames = b""
    for at in range(0, len(data), 14):
        frame = bytearray(bytes([trace_id << 1 | 1]) + data[at:at + 14] + b"\0")
        for n in range(2, 15, 2):
            frame[15] |= (frame[n] & 1) << n // 2
            frame[n] &= 0xFE
        frames += frame
    return frames


def cpu(number, sink):
    return struct.pack("<20I", number, sink, 0x10 + number, 0, 0xCC, 0x47704A13, 0x28000EA1, 0x4100F403, 0x488, *[0] * 11)


def main():
    traces = [shaken(framed(0x10, stream(TEXT, 3))), shaken(stream(TEXT + 8, 3))]
    header = shaken(
        struct.pack("<QQQQQ9I68s", ID, ADDRESS, SIZE, 1700000000 * 10**9, 0x2000, 50000000, 2, 2, 2, END, STATES, SEALS,
                    SLOTS, PAGES, b"6.12.0") + cpu(0, 0) + cpu(1, 1)
        + struct.pack("<24s40s4I", b"tmc_etr0", b"20070000.etr", TRACE, PAGE, 0, 0)
        + struct.pack("<24s40s4I", b"trbe1", b"trbe", TRACE + PAGE, PAGE, 1, 0))
    pages = [
        page(1, TEXT, branch(0x94000000, TEXT, MODULE) + branch(0x14000000, 0, 4) + branch(0x14000000, 0, 0)),
        page(2, 0, f"{TEXT:x} T first\n{TEXT + 4:x} T panic\n{TEXT + 8:x} T spin\n{TEXT + 12:x} T _etext\n"
                   f"{MODULE:x} t second\t[module]\n{MODULE + 8:x} t third\t[module]\n".encode()),
    ]
    parts = {
        "header": (0, b"CSETMREC" + struct.pack("<II", 1, crc(header, 0)) + header),
        "end": (END, sealed(struct.pack("<IQII16s216s", 1, 1700000060 * 10**9, 0, 7, b"init", b"it \x1b[31mbroke"))),
        "states": (STATES, shaken(struct.pack("<3I", 0, 1, 1))),
        "seal": (SEALS, b"".join(sealed(struct.pack("<4Ii", 3, len(trace), 0, crc(trace), -1)) for trace in traces)),
        "slots": (SLOTS, b"".join(each[:16] for each in pages)),
        "code": (PAGES, b"".join(each[16:] for each in pages)),
        "trace": (TRACE, traces[0]),
        "raw": (TRACE + PAGE, traces[1]),
        "spill": (SIZE, page(1, MODULE, branch(0x94000000, MODULE, TEXT + 4))),
    }
    region = bytearray(SIZE)
    for offset, data in parts.values():
        region[offset:offset + len(data)] = data
    if flaw in parts:
        region[parts[flaw][0] + 20] ^= 1
    if flaw == "version":
        region[8] = 200
    with open(sys.argv[1], "wb") as file:
        file.write(region)


main()
