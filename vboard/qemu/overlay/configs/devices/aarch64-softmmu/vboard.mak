# SPDX-License-Identifier: GPL-2.0-or-later
#
# The virtual board and the devices that its launcher attaches.

CONFIG_VBOARD=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_BLK=y
CONFIG_VIRTIO_SERIAL=y
