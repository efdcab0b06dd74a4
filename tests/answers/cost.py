# SPDX-License-Identifier: GPL-2.0
"""RUNS COMMAND...: print the least milliseconds that it takes, and the most KiB of memory."""

import os
import subprocess
import sys
import time

best, most = float("inf"), 0
for _ in range(int(sys.argv[1])):
    began = time.perf_counter()
    child = subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    best, most = min(best, time.perf_counter() - began), max(most, usage.ru_maxrss)
    assert status == 0, status
print(f"{best * 1000:.0f} {most}")
