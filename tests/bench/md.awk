# SPDX-License-Identifier: GPL-2.0
#
# The figures as Markdown tables.

function ours(name) { return figure("cs_etm", "juno-r1", name) }
function theirs(name) { return figure("mainline", "juno-r1", name) }
function verdict(target, met) { return target (met ? ": met" : ": **not met**") }

function head(title, columns,    rule) {
	rule = columns
	gsub(/[^|]+/, "---", rule)
	printf "%s| %s | %s |\n|---|%s|\n", tables++ ? "\n" : "", title, columns, rule
}

function row(title, name, target,    ratio) {
	ratio = theirs(name) > 0 ? sprintf("%.2f", ours(name) / theirs(name)) : ""
	printf "| %s | %s | %s | %s | %s |\n", title, theirs(name), ours(name), ratio, target
}

function fraction(title, name, parts) {
	row(title, name, verdict(parts > 1 ? "1/" parts : "no more", ours(name) * parts <= theirs(name) + 0))
}

function at_most(title, name, limit) {
	row(title, name, verdict(limit, ours(name) + 0 <= limit))
}

function elsewhere(title, board, name, limit,    own, other) {
	own = figure("cs_etm", board, name)
	other = figure("mainline", board, name)
	printf "| %s | %s | %s | %.2f | %s |\n", title, other, own, own / other, verdict(limit, own + 0 <= limit)
}

function sorted(title, name, limit,    value) {
	value = figure("none", "mini", "sort." name)
	printf "| %s | %s | %s |\n", title, value, limit ? verdict(limit, value + 0 <= limit) : ""
}

function both(board, name) {
	return figure("mainline", board, name) " / " figure("cs_etm", board, name)
}

function grown(board,    size) {
	split(board, size, "x")
	printf "| %d CPUs, %d hops | %s | %s | %s | %s |\n", size[1], size[2],
		both(board, "slice.accesses"), both(board, "slice.instructions.default"),
		both(board, "slice.instructions.crowd"), both(board, "slice.bytes.crowd")
}

function volume(title, run) {
	printf "| %s | %s | %s | %s | %s |\n", title,
		both("juno-r1", "per-byte.per-thread." run), both("juno-r1", "per-byte.default." run),
		both("juno-r1", "masked.per-thread." run), both("juno-r1", "masked.default." run)
}

# Not every figure is taken on every board, and an older run lacks them all.
function measured(driver, board, name) {
	return (driver, board, name) in figures ? figure(driver, board, name) : "-"
}

function newer(title, name,    n, line) {
	for (n = 1; n <= count; n++)
		line = line " " measured("mainline", boards[n], name) " / " measured("cs_etm", boards[n], name) " |"
	print "| " title " |" line
}

function newer_boards() {
	count = split("ete-trbe soc600 many", boards)
	head("Newer hardware (mainline / cs_etm)", "`ete-trbe` | `soc600` | `many`")
	newer("Register accesses a slice", "slice.accesses")
	newer("Instructions a slice, default mode", "slice.instructions.default")
	newer("The same, `--per-thread`", "slice.instructions.per-thread")
	newer("The same, default mode, other CPUs tracing", "slice.instructions.crowd")
	newer("One busy thread, 12 MiB through 4, default mode: percent of its trace kept", "kept-percent.default.4M.12")
	newer("The same: instructions a byte kept", "per-byte.default.4M.12")
	newer("The same: percent that the CPU copies", "copied-percent.default.4M.12")
	newer("The same: most instructions with interrupts off", "masked.default.4M.12")
	newer("One busy thread, `--per-thread`: percent of its trace kept", "kept-percent.per-thread.4M.12")
	newer("The same: instructions a byte kept", "per-byte.per-thread.4M.12")
	newer("The same: percent that the CPU copies", "copied-percent.per-thread.4M.12")
	newer("The same: most instructions with interrupts off", "masked.per-thread.4M.12")
}

function scaled(title, name, most,    small, large) {
	small = figure("cs_etm", "server-4", name)
	large = figure("cs_etm", "server", name)
	printf "| %s | %s | %s | %.2f | %s |\n", title, small, large, large / small, verdict(most, large <= most * small)
}

function servers() {
	head("With ACPI and TRBEs", "4 CPUs | 144 CPUs | Ratio | Target")
	scaled("Instructions a slice, default mode", "slice.instructions.default", 1.1)
	scaled("The same, `--per-thread`", "slice.instructions.per-thread", 1.1)
	scaled("KiB from vmalloc for a recording with `--per-thread`", "memory.kib.--per-thread", 1.1)
	scaled("Milliseconds to load the module", "opening.ms.loading", 36)
	scaled("Milliseconds for `perf record -a true`", "opening.ms.all-cpus", 36)
}

function decoded(name,    perf, one) {
	perf = ours("answers.ms.perf." name)
	one = ours("answers.ms.one-thread." name)
	printf "| %s | %.1f | %s | %s | %.0f | %s |\n", name, ours("answers.kib." name) / 1024, perf, one,
		perf / one, verdict(20, perf >= 20 * one)
}

function answers() {
	head("Milliseconds to read a recording of",
		"MiB | `perf script` | `cs-etm timeline` | Ratio | Target")
	decoded("sort")
	decoded("gzip")
	decoded("bash")
	head("`cs-etm timeline` of", "Milliseconds on one CPU | On all | KiB of memory")
	for (n = 100; n <= 1000; n *= 10)
		printf "| %d MiB of trace | %s | %s | %s |\n", n, ours("answers.ms.one-thread." n),
			ours("answers.ms.threads." n), ours("answers.memory.kib." n)
}

END {
	head("On Juno r1, to the ETR", "Mainline | cs_etm | Ratio | Target")
	fraction("Register accesses a slice, `--per-thread`", "accesses.per-thread", 7)
	fraction("The same, default mode", "accesses.default", 7)
	fraction("The same, two recordings with different options in turn", "accesses.taking-turns", 5)
	fraction("The same, three other CPUs tracing", "accesses.others-tracing", 5)
	row("The same, first slice after a power-down", "accesses.powered-down",
		verdict("fewer", ours("accesses.powered-down") + 0 < theirs("accesses.powered-down") + 0))
	fraction("Instructions a slice with little trace, `--per-thread`", "slice.instructions.per-thread", 2)
	fraction("The same, with a 64 MiB AUX area", "slice.instructions.per-thread-64M", 2)
	fraction("The same, default mode", "slice.instructions.default", 2)
	elsewhere("The same, on a board with 32 CPUs that all trace", "32x3", "slice.instructions.crowd", 6000)
	at_most("Most instructions with interrupts off, in place", "masked.per-thread.4M.50", 60000)
	at_most("The same, through the demux", "masked.default.4M.50", 120000)
	at_most("The same, from five CPUs", "masked.shared", 120000)
	elsewhere("The same, to the TRBE of `ete-trbe`", "ete-trbe", "masked.default.4M.12", 15000)
	at_most("Instructions a byte kept, in place", "per-byte.per-thread.4M.50", 0.31)
	at_most("The same, through the demux", "per-byte.default.4M.50", 0.45)
	elsewhere("The same, to the TRBE of `ete-trbe`", "ete-trbe", "per-byte.default.4M.12", 0.15)
	at_most("Percent of trace that the CPU copies, one AUX area", "copied-percent.per-thread.4M.50", 0)
	fraction("Milliseconds for `perf record -a true`", "opening.ms.all-cpus", 1)
	fraction("Milliseconds for 200 threads to exit under `-p`", "opening.ms.threads-200", 1)
	fraction("The same, 1000 threads", "opening.ms.threads-1000", 1)
	fraction("The same, 2000 threads", "opening.ms.threads-2000", 1)
	row("MiB of kernel memory beside 32 AUX areas of 4 MiB", "memory.mib")
	at_most("Loaded but not tracing: register accesses", "rest.accesses", 0)
	at_most("The same: timers", "rest.timers", 0)
	at_most("The same: components powered", "rest.powered", 0)
	at_most("gzip: percent more instructions when traced", "slowdown-percent.gzip", 9)
	row("gzip: percent of its trace kept", "kept-percent.gzip")
	row("Pipe ping-pong: percent more instructions when traced", "slowdown-percent.pingpong")
	row("Pipe ping-pong: percent of its trace kept", "kept-percent.pingpong")

	head("The demux", "Instructions a byte | Target")
	sorted("One source", "1x1000000", 1)
	sorted("Four sources in turns of 256 bytes", "4x256", 3)
	sorted("In turns of 64 bytes", "4x64", 3)
	sorted("In turns of 16 bytes", "4x16", 3)
	sorted("In turns of 4 bytes", "4x4")
	sorted("A capture from a real Juno, five sources", "juno_r1_1")
	sorted("Another, four sources", "juno-ret-stck")

	head("A slice (mainline / cs_etm)",
		"Accesses | Instructions | Instructions, other CPUs tracing | Bytes kept a slice, of all CPUs")
	count = split("2x3 8x3 16x3 32x3 2x6 2x10", boards)
	for (n = 1; n <= count; n++)
		grown(boards[n])

	head("One busy thread (mainline / cs_etm)",
		"Instructions a byte kept, `--per-thread` | Default mode | Interrupts off, `--per-thread` | Default mode")
	volume("4 MiB AUX, 5 MiB of trace", "4M.5")
	volume("4 MiB AUX, 50 MiB of trace", "4M.50")
	volume("64 MiB AUX, 50 MiB of trace", "64M.50")

	newer_boards()
	servers()
	answers()
}
