# SPDX-License-Identifier: GPL-2.0
#
# Every command of Documentation/recipes.md runs, and each recipe gives what it promises.

suite_tags=(kallsyms)

page=${top-}/Documentation/recipes.md

# An awk rule that keeps the heading above each line in "recipe", as in one_function.
# shellcheck disable=SC2016
HEADING='/^#/ { recipe = tolower($0); gsub(/^#+ |[^a-z ]/, "", recipe); gsub(/ /, "_", recipe) }'

# Each heading that has commands is a case, and fails unless there is a function gives_HEADING.
[[ ! ${top-} ]] || mapfile -t variants_recipe < <(awk "$HEADING"' /^    / && !seen[recipe]++ { print recipe }' "$page")

# extract RECIPE: write its blocks of commands to block.1 and on.
extract() {
	awk -v wanted="$1" "$HEADING"'
		!/^    / { inside = 0; next }
		recipe == wanted { n += !inside; inside = 1; print >("block." n) }' "$page"
}

# Put the host's perf and LLVM on the PATH.
use_tools() {
	mkdir host
	printf '#!/bin/bash\nexec %q --kernel %q "$@"\n' "$top/vboard/perf" "$machine_kernel" >host/perf
	chmod +x host/perf
	if grep -q clang block.*; then
		need_llvm
		ln -s "$llvm"/* host/
	fi
	PATH=$PWD/host:$PATH
}

# A block that records runs in the guest, and any other on the host. Each leaves its output in output.N.
host_recipe() {
	local block

	cp "$top/tests/workloads/app.c" .
	aarch64-linux-gnu-gcc -O2 -g -o app app.c
	extract "$1"
	use_tools
	for block in block.*; do
		if grep -qE 'perf (record|stat)' "$block"; then
			guest bash -e -o pipefail "$block"
		else
			bash -e -o pipefail "$block"
		fi >"output.${block#*.}" 2>&1 || fail "$(cat "$block"; tail "output.${block#*.}")"
	done
	"gives_$1"
}

# aux_bytes NAME: print how much trace NAME.data has.
aux_bytes() {
	stock_perf report -D --no-itrace -i "$1.data" 2>/dev/null |
		sed -n 's/.*PERF_RECORD_AUX offset: [^ ]* size: \([^ ]*\) .*/\1/p' | uniq |
		{ xargs -r printf '%d\n'; } | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

record_whole() {
	perf record --no-buildid-mmap -o "$spool/whole.data" -e cs_etm//u --per-thread ./app
	hand_over
}

gives_how_large_would_a_recording_be() {
	local counted recorded

	counted=$(awk '/cs_etm\/\/u/ { gsub(/,/, "", $1); print $1 }' output.1)
	guest record_whole
	recorded=$(aux_bytes whole)
	note "$counted bytes counted, $recorded recorded"
	holds "$recorded > 200000" "$counted > $recorded * 9 / 10" "$counted < $recorded * 11 / 10"
}

gives_a_programs_last_moments() {
	contains "$(tail -n 3 output.2)" _exit
	contains "$(<output.2)" printf
	stock_perf script --itrace=c -F addr,sym,symoff >calls 2>complaints
	holds "$(stat -c %s perf.data) < 600 << 10" "$(grep -c ' handle+0x0$' calls) > 5" \
		"$(grep -c ' handle+0x0$' calls) < 50"

	# The same commands, for a program whose worker thread crashes.
	cp "$bin/crash" app
	guest bash block.1 >output.1 2>&1 || contains "$(<output.1)" 'Captured and wrote'
	bash -e -o pipefail block.2 >output.2 2>complaints
	contains "$(tail -n 3 output.2)" stumble
}

gives_one_function() {
	same "$(grep -oE '\b(parse|look_up|tidy_up|reply)\b' output.2 | xargs)" 'parse look_up reply'
	same "$(calls perf parse) $(calls perf tidy_up)" '10000 0'
	same "$(guest cat /sys/kernel/tracing/uprobe_events)" ''
}

# The program runs for some 20 million cycles, and a window has about a thousand branches.
gives_a_window_on_a_counter() {
	local windows branches

	windows=$(grep -c 'cycles/period=1000000' output.2) branches=$(grep -c 'branches.*=>' output.2)
	note "$windows windows with $branches branches"
	holds "$windows >= 15" "$windows <= 25" "$branches > $windows * 500" "$branches < $windows * 8000"
	contains "$(<output.2)" parse look_up tidy_up
}

# ranking PROFILE: print its hottest functions in order.
ranking() {
	llvm-profdata merge --sample --text "$1" | grep '^[a-z]' | sort -t : -k 2,2nr | cut -d : -f 1 |
		sed -n 1,4p | xargs
}

# hot_functions OPTION...: print those that clang sets apart as hot.
hot_functions() {
	clang -O2 -g -fdebug-info-for-profiling -c -o app.o app.c "$@"
	aarch64-linux-gnu-objdump -t app.o | awk '/ F \.text\.hot/ { print $NF }' | xargs
}

gives_autofdo() {
	local thin whole

	! grep -i 'app.c.*warning' output.3 || fail 'clang did not like the profile'
	same "$(hot_functions)" ''
	contains "$(hot_functions -fprofile-sample-use=app.prof)" parse look_up
	! cmp -s <(aarch64-linux-gnu-objcopy -O binary -j .text app /dev/stdout) \
		<(aarch64-linux-gnu-objcopy -O binary -j .text app.fast /dev/stdout) || fail 'the code is the same'
	same "$(guest ./app.fast)" "$(guest ./app)"

	guest record_whole
	sed '/clang/d; s/perf\.data/whole.data/; s/app\.prof/whole.prof/' block.3 | bash -e
	# Address randomisation decides whether such a sample comes first, but the whole trace always has some.
	! grep -E '^ *[0-9a-f]+ *$' branches.txt || fail 'llvm-profgen was given samples with no branch'
	thin=$(aux_bytes perf) whole=$(aux_bytes whole)
	note "$(ranking app.prof), from $thin bytes; the whole trace has $whole"
	same "$(ranking whole.prof)" 'parse look_up tidy_up reply'
	same "$(ranking app.prof)" "$(ranking whole.prof)"
	holds "$thin * 50 < $whole"
}

gives_kernel_disassembly() {
	holds "$(grep -cE '^\s+ffff[0-9a-f]{12}:\s+[0-9a-f]{8}\s+[a-z]+' output.2) > 1000"
	contains "$(grep -oE '\b(stp|ret|perf_event_exit_task)\b' output.2 | sort -u)" stp ret perf_event_exit_task
}
