# SPDX-License-Identifier: GPL-2.0
tags_x=(quick)
host_x() {
:
}
