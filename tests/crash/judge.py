# SPDX-License-Identifier: GPL-2.0
"""Hold what `cs-etm recorder show --addresses` printed against the branches in QEMU's record.

usage: judge.py SHOWN TAKEN SYMBOLS

Each stretch between two pauses has to be in the record, whole and in order. For CPUs 0 and 1 it prints:

    cpuN.branches       how many branches it has compared
    cpuN.turns_missing  how many more turns the CPU took in crasher_wander()
    cpuN.after_cause    if the CPU has crashed, how far the list ends after the cause, in branches

The record does not say where a branch led if an exception came at once, so both sides drop those.
"""

import re
import sys

VECTORS = range(0, 0x800, 0x80)
BRANCH = re.compile(r"  (?:call|return|jump|eret) .* -> (.*?)(?:, (\d+) times)?  \(0x(\w+) -> 0x(\w+)\)$")
EXCEPTION = re.compile(r"  (?:interrupt|fault) +at (.*)$")


def read_taken(path, symbols):
    """Return each CPU's branches, and for the one that has crashed how many lead up to the cause."""
    taken, causes = {}, {}
    with open(path) as lines:
        for line in lines:
            cpu, source, target = (int(word, base) for word, base in zip(line.split(), (10, 16, 16), strict=True))
            own = taken.setdefault(cpu, [])
            if target - symbols["vectors"] not in VECTORS:
                own.append((source, target))
            # A call of NULL is the only thing in that function that faults.
            is_null = 0 <= source - symbols["crasher_call_null"] < 0x40 and target - symbols["vectors"] == 0x200
            if is_null or target == symbols["panic"]:
                causes.setdefault(cpu, len(own))
    return taken, causes


def read_shown(path):
    """Return each CPU's stretches of branches."""
    shown, stretches, last_target = {}, None, None
    with open(path) as lines:
        for line in lines:
            branch, exception = BRANCH.match(line), EXCEPTION.match(line)
            if heading := re.match(r"CPU(\d+) .*ran these last, oldest first", line):
                stretches = shown[int(heading[1])] = [[]]
            elif line.startswith("CPU") or " -> crasher_park " in line:
                # What follows is from before the record began, or may be from after its end.
                stretches = [[]]
            elif branch and int(branch[4], 16) != int(branch[3], 16) + 4:
                stretches[-1] += [(int(branch[3], 16), int(branch[4], 16))] * int(branch[2] or 1)
                last_target = branch[1]
                continue
            elif exception and exception[1] == last_target:
                stretches[-1].pop()
            elif re.match(r"  (pause|gap) ", line):
                stretches.append([])
            last_target = None
    return shown


def find_end(cpu, stretches, taken):
    """Return the last place in taken at which the stretches can end."""
    names = {branch: chr(0x10000 + n) for n, branch in enumerate(set(taken))}
    text = "".join(map(names.get, taken))
    words = ["".join(names.get(branch, "?") for branch in stretch) for stretch in stretches if stretch]
    # The list may end just before an interrupt.
    if text.rfind(words[-1]) < text.rfind(words[-1][:-1]):
        words[-1] = words[-1][:-1]
    limit = text.rfind(words[-1])
    end = limit + len(words[-1])
    for word in reversed(words[:-1]):
        limit = text.rfind(word, 0, limit) if limit >= 0 else limit
    if limit < 0:
        sys.exit(f"CPU{cpu} did not take the branches that are shown")
    return end


def main():
    with open(sys.argv[3]) as lines:
        symbols = {words[2]: int(words[0], 16) for words in map(str.split, lines)}
    taken, causes = read_taken(sys.argv[2], symbols)
    turns = symbols["crasher_heads"], symbols["crasher_tails"]
    for cpu, stretches in read_shown(sys.argv[1]).items():
        if cpu < 2 and any(stretches):
            end = find_end(cpu, stretches, taken.get(cpu, []))
            print(f"cpu{cpu}.branches {sum(map(len, stretches))}")
            print(f"cpu{cpu}.turns_missing {sum(target in turns for _, target in taken[cpu][end:])}")
            if cpu in causes:
                print(f"cpu{cpu}.after_cause {end - causes[cpu]}")


main()
