# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cache: one directory for each thing built, named by a hash of its inputs.

cache=${VBOARD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vboard}
[[ $cache == /* ]] || cache=$PWD/$cache
[[ $cache != *[!A-Za-z0-9/._+@-]* ]] ||
	die "make cannot build under '$cache': set VBOARD_CACHE to a path without spaces or special characters"

# digest PATH...: print a hash of the names and contents of the files under
# each PATH, which is relative to the checkout.
digest() {
	(cd "$top" && find "$@" -type f -print0 | LC_ALL=C sort -z |
		xargs -0r sha256sum | sha256sum | cut -c-16)
}

# Remove the entries named $1 that nothing has used for a month.
prune() {
	local stamp

	find "$cache" -ignore_readdir_race -mindepth 2 -maxdepth 2 -path "$cache/$1.*/.done" -mtime +30 |
		while read -r stamp; do
			rm -f "$stamp"
			rm -rf "${stamp%/*}" "${stamp%/*}".{lock,log}
		done
}

# cached NAME WHAT KEY RECIPE [ARG...]: print the directory that RECIPE fills,
# running it there first if need be. KEY, the ARGs and the text of RECIPE name
# the entry. An entry counts only once it has its stamp, so an interrupted build
# starts afresh, and a parallel one waits for the lock.
cached() {
	local name=$1 what=$2 recipe=$4 dir status lock

	dir=$cache/$name.$({ echo "${@:3}"; declare -f "$recipe"; } | sha256sum | cut -c-16)
	if [[ ! -e $dir/.done ]]; then
		mkdir -p "$cache"
		exec {lock}>"$dir.lock"
		flock -n "$lock" || { say "waiting for another build of $what"; flock "$lock"; }
		if [[ ! -e $dir/.done ]]; then
			say "building $what"
			prune "$name"
			rm -rf "$dir"
			mkdir "$dir"
			set +e
			(set -e; umask 022; cd "$dir"; "${@:4}") </dev/null 3>&2 >"$dir.log" 2>&1
			status=$?
			set -e
			if ((status)); then
				tail -n 40 "$dir.log" >&2
				die "could not build $what; the whole log is $dir.log"
			fi
		fi
	fi
	touch "$dir/.done"
	[[ -z ${lock-} ]] || exec {lock}>&-
	echo "$dir"
}

# progress TEXT: from a recipe, whose output goes to its log, tell the user.
progress() {
	say "  $*" 2>&3
}
