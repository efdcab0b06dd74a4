# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What every script of the virtual board starts with.
#
# A need_* function builds its object if the cache lacks it, and leaves the
# object's path in the variable of the same name.

set -euo pipefail
shopt -s inherit_errexit

top=$(readlink -f "${BASH_SOURCE[0]%/*}/../..")

say() {
	echo "vboard: $*" >&2
}

# Statuses below 125 belong to the command that the user runs.
die() {
	say "$@"
	exit 125
}

. "$top/vboard/lib/cache.sh"
. "$top/vboard/lib/debian.sh"
. "$top/vboard/lib/tools.sh"
. "$top/vboard/lib/kernel.sh"
. "$top/vboard/lib/guest.sh"
. "$top/vboard/lib/model.sh"
. "$top/vboard/lib/graft.sh"
. "$top/vboard/lib/tool.sh"
. "$top/vboard/lib/package.sh"
