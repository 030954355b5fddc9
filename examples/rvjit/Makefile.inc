# The RISC-V example, and its guest

if HAVE_BACK_END
noinst_PROGRAMS += examples/rvjit/rvjit
endif
examples_rvjit_rvjit_SOURCES = examples/rvjit/main.c examples/rvjit/chain.c $(rvjit_sources)
rvjit_sources = \
	examples/rvjit/atomic.c examples/rvjit/host.h \
	examples/rvjit/cache.c examples/rvjit/cache.h examples/rvjit/chain.h \
	examples/rvjit/compressed.c examples/rvjit/compressed.h examples/rvjit/disassemble.c \
	examples/rvjit/disassemble.h examples/rvjit/float.c examples/rvjit/float_state.c \
	examples/rvjit/float_state.h examples/rvjit/helpers.h examples/rvjit/instruction.h \
	examples/rvjit/loader.c examples/rvjit/loader.h examples/rvjit/machine.h \
	examples/rvjit/memory.c examples/rvjit/memory.h examples/rvjit/symbols.c \
	examples/rvjit/symbols.h examples/rvjit/syscalls.c examples/rvjit/syscalls.h \
	examples/rvjit/translate.c examples/rvjit/translate.h \
	examples/rvjit/aarch64.c examples/rvjit/x86_64.c
examples_rvjit_rvjit_CFLAGS = $(AM_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls
examples_rvjit_rvjit_LDADD = libinternal.la -lm

workload_sources = \
	examples/rvjit/guest/guest.h examples/rvjit/guest/main.c examples/rvjit/guest/numbers.c \
	examples/rvjit/guest/runtime.c examples/rvjit/guest/sort.c
EXTRA_DIST += $(workload_sources)
CLEANFILES += examples/rvjit/guest/workload
if HAVE_RISCV_CC
noinst_DATA = examples/rvjit/guest/workload
endif

examples/rvjit/guest/workload: $(workload_sources)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(RISCV_CC) -march=rv64im -mabi=lp64 -nostdlib -static \
		-Wl,--no-relax -ffreestanding -g -Og -Wall -Wextra $(WERROR) -o $@ \
		'$(abs_srcdir)'/examples/rvjit/guest/*.c
