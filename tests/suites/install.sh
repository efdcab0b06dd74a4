# SPDX-License-Identifier: GPL-2.0
#
# Building and installing the module as a user does.

host_make_install() {
	need_kernel
	make_module install INSTALL_MOD_PATH="$PWD/root" DEPMOD=true CONFIG_MODULE_SIG_ALL=
	contains "$(modinfo root/lib/modules/*/updates/cs_etm.ko*)" 'license:        GPL' \
		$'depends:        \n' 'alias:          amba:'
}

host_make_without_headers() {
	refuses 2 'install linux-headers or set KDIR' make -C "$top" KDIR="$PWD"
}
