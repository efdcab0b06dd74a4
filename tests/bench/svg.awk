# SPDX-License-Identifier: GPL-2.0
#
# How the cost of a slice grows, as a plot.

function larger(a, b) { return a + 0 > b + 0 ? a + 0 : b + 0 }

function text(x, y, anchor, words, colour) {
	printf "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\" fill=\"%s\">%s</text>\n",
		x, y, anchor, colour ? colour : "black", words
}

# One driver's line, over the boards in "boards", each at its value in "along".
function line(left, driver, colour, name, scale,    n, x, y, points) {
	for (n = 1; n <= count; n++) {
		x = left + WIDTH * along[n] / along[count]
		y = BASE - scale * figure(driver, boards[n], name)
		points = points " " x "," y
		printf "<circle cx=\"%d\" cy=\"%d\" r=\"3\" fill=\"%s\"/>\n", x, y, colour
		text(x, y - 8, "middle", int(figure(driver, boards[n], name) + 0.5), colour)
	}
	printf "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\"/>\n", points, colour
}

# "part" says which half of a board's name, CPUSxHOPS, runs along the axis.
function panel(title, name, list, part,    left, n, size, top) {
	left = 30 + (WIDTH + 60) * panels++
	count = split(list, boards)
	for (n = 1; n <= count; n++) {
		split(boards[n], size, "x")
		along[n] = size[part]
		top = larger(top, figure("mainline", boards[n], name))
		top = larger(top, figure("cs_etm", boards[n], name))
	}
	printf "<path d=\"M%d %dV%dh%d\" fill=\"none\" stroke=\"grey\"/>\n",
		left, BASE - HEIGHT, BASE, WIDTH
	for (n = 1; n <= count; n++)
		text(left + WIDTH * along[n] / along[count], BASE + 16, "middle", along[n])
	text(left + WIDTH / 2, BASE + 34, "middle", part == 1 ? "CPUs" : "hops")
	text(left + WIDTH / 2, 20, "middle", title)
	line(left, "mainline", THEIRS, name, HEIGHT / top)
	line(left, "cs_etm", OURS, name, HEIGHT / top)
}

END {
	WIDTH = 240; HEIGHT = 180; BASE = 240; OURS = "#0b62a4"; THEIRS = "#b3541e"
	print "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1200\" height=\"305\"",
		"font-family=\"sans-serif\" font-size=\"12\">"
	print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
	panel("Register accesses a slice", "slice.accesses", "2x3 2x6 2x10", 2)
	panel("Instructions a slice", "slice.instructions.default", "2x3 2x6 2x10", 2)
	panel("Instructions a slice", "slice.instructions.default", "2x3 8x3 16x3 32x3", 1)
	panel("The same, with the other CPUs tracing", "slice.instructions.crowd", "2x3 8x3 16x3 32x3", 1)
	text(590, 296, "end", "mainline", THEIRS)
	text(610, 296, "start", "cs_etm", OURS)
	print "</svg>"
}
