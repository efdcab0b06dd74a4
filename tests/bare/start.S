/* SPDX-License-Identifier: GPL-2.0 */
/* Entry at EL2, and the way to the lower levels and back. */

	.text
	.global	_start
_start:
	ldr	x0, =stack + 0x4000
	mov	sp, x0
	adr	x0, vectors
	msr	vbar_el2, x0
	b	start

/* u64 enter(u64 argument, const void *code, u64 pstate): return the syndrome that ends it. */
	.global	enter
enter:
	msr	elr_el2, x1
	msr	spsr_el2, x2
	eret

/* What enter() runs. It changes only x0, and the trap at its end is to EL2. */
	.global	user_loop, guest_loop, guest_reads_trfcr, guest_reads_trbptr, guest_reads_trcidr0
user_loop:
	subs	x0, x0, #1
	b.ne	user_loop
	svc	#0
guest_loop:
	subs	x0, x0, #1
	b.ne	guest_loop
	hvc	#0
guest_reads_trfcr:
	mrs	x0, s3_0_c1_c2_1
	hvc	#0
guest_reads_trbptr:
	mrs	x0, s3_0_c9_c11_1
	hvc	#0
guest_reads_trcidr0:
	mrs	x0, s2_1_c0_c8_7
	hvc	#0

/* For another CPU, with x0 at an address and a value. It clears the address when it has written. */
	.global	post_and_spin
post_and_spin:
	ldp	x1, x2, [x0]
	str	w2, [x1]
	str	xzr, [x0]
1:	yield
	b	1b

	.balign	0x800
vectors:
	.rept	8
	.balign	0x80
	b	crashed
	.endr
	.balign	0x80
	mrs	x0, esr_el2
	ret

	.bss
	.balign	16
stack:
	.skip	0x4000
