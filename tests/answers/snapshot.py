# SPDX-License-Identifier: GPL-2.0
"""Make a perf.data of one of OpenCSD's snapshots. As a program: SNAPSHOT DIRECTORY COPIES."""

import re
import struct
import sys
from configparser import ConfigParser
from pathlib import Path

PAGE = 4096
RAW = 0x100
ETM3 = ("ETMCR", "ETMTRACEIDR", "ETMCCER", "ETMIDR")
ETM4 = ("TRCCONFIGR", "TRCTRACEIDR", "TRCIDR0", "TRCIDR1", "TRCIDR2", "TRCIDR8", "TRCAUTHSTATUS")
KINDS = {"ETM3": (0x30, ETM3), "PTM1": (0x30, ETM3), "PFT1": (0x30, ETM3), "ETM4": (0x40, ETM4), "ETE": (0x50, (*ETM4, "TRCDEVARCH"))}


def read_ini(path):
    ini = ConfigParser(strict=False, delimiters="=")
    ini.optionxform = str
    ini.read(path)
    return ini


def sources_of(snapshot):
    """Yield each tracer that has trace: its kind, registers, bytes, flags, and its CPU's code."""
    devices = {ini["device"]["name"]: ini for ini in map(read_ini, snapshot.glob("*.ini")) if "device" in ini}
    trace = read_ini(snapshot / "trace.ini")
    buffers = {section["name"]: section for section in trace.values() if "file" in section}
    for cpu, last in trace["core_trace_sources"].items():
        # Of several sessions, OpenCSD's lister reads the first.
        name = re.sub(r"_s\d$", "_s1", last)
        if name not in devices or name not in trace["source_buffers"]:
            continue
        buffer = buffers[trace["source_buffers"][name]]
        code = []
        for dump in (section for section in devices[cpu].values() if section.name.startswith("dump")):
            data = (snapshot / dump["file"]).read_bytes()[int(dump.get("offset", "0"), 0) :]
            code.append((int(dump["address"], 0), data[: int(dump.get("length", "0"), 0) or None]))
        yield {
            "kind": KINDS[devices[name]["device"]["type"][:4]],
            "registers": {key.split("(")[0]: int(value, 0) for key, value in devices[name]["regs"].items()},
            "bytes": (snapshot / buffer["file"]).read_bytes(),
            "flags": 0 if buffer["format"] == "coresight" else RAW,
            "code": code,
        }


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def sample_id(time):
    return struct.pack("<IIQII", 1, 1, time, 0, 0)


def write_kcore(path, code):
    header = struct.pack("<4s3B9xHHIQQQI6H", b"\x7fELF", 2, 1, 1, 4, 183, 1, 0, 64, 0, 0, 64, 56, len(code), 0, 0, 0)
    offset = PAGE
    for address, data in code:
        header += struct.pack("<IIQQQQQQ", 1, 5, offset, address, 0, len(data), len(data), 1)
        offset += len(data)
    path.parent.mkdir()
    path.write_bytes(header.ljust(PAGE, b"\0") + b"".join(data for _, data in code))


def mappings(directory, code, threads):
    """The code comes after a page of zeros, so that no file looks like ELF."""
    for address, data in code:
        path = directory.absolute() / f"{address:x}"
        path.write_bytes(bytes(PAGE) + data)
        name = bytes(path).ljust(len(bytes(path)) // 8 * 8 + 8, b"\0")
        for tid in threads:
            yield record(1, struct.pack("<IIQQQ", tid, tid, address, len(data), PAGE) + name + sample_id(0), 2)


def write_recording(directory, source, threads=(1,), copies=1):
    directory.mkdir()
    magic, names = source["kind"]
    registers = [source["registers"].get(name, 0) for name in names]
    trace = source["bytes"]
    padded = trace.ljust(-(-len(trace) // 8) * 8, b"\0")
    write_kcore(directory / "kcore_dir/kcore", [each for each in source["code"] if each[0] >> 63])
    info = struct.pack(f"<IIQIIQ{3 + len(names)}Q", 3, 0, 1, 1, 8, 0, magic * 0x0101010101010101, 0, len(names), *registers)
    with open(directory / "data", "wb") as file:
        file.seek(104)
        file.write(struct.pack("<IIQQQQQ32x", 8, 64, 0, 1, 0x87, 0, 1 << 18))
        file.write(record(70, info))
        file.writelines(mappings(directory, [each for each in source["code"] if not each[0] >> 63], threads))
        for n in range(copies):
            file.write(record(11, struct.pack("<QQQ", n * len(padded), len(trace), source["flags"]) + sample_id(n + 1)))
            file.write(record(71, struct.pack("<QQQIIII", len(padded), n * len(padded), n, 0, 1, 0, 0)) + padded)
        size = file.tell() - 184
        file.seek(0)
        file.write(struct.pack("<8s8Q32x", b"PERFILE2", 104, 80, 104, 80, 184, size, 0, 0))


def busiest(snapshot):
    """Return the source whose ID is in the most frames."""
    sources = list(sources_of(snapshot))
    return max(sources, key=lambda each: each["bytes"][::2].count(2 * each["registers"]["TRCTRACEIDR"] + 1))


if __name__ == "__main__":
    write_recording(Path(sys.argv[2]), busiest(Path(sys.argv[1])), copies=int(sys.argv[3]))
