# SPDX-License-Identifier: GPL-2.0
#
# The figures as JSON.

{
	printf "%s\n    {\"driver\": \"%s\", \"board\": \"%s\", \"name\": \"%s\", \"value\": %s}",
		NR == 1 ? "{\n  \"version\": 1,\n  \"figures\": [" : ",", $1, $2, $3, $4
}

END { print "\n  ]\n}" }
