ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/include -I$(srcdir)/src
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -fvisibility=hidden $(WERROR)

EXTRA_DIST = src/libjitsym.map
CLEANFILES =

# The library

include_HEADERS = include/jitsym.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = libjitsym.pc

lib_LTLIBRARIES = libjitsym.la
libjitsym_la_SOURCES =
libjitsym_la_LIBADD = libinternal.la
# Never unloaded: the debugger's list and the fork handlers point into it.
libjitsym_la_LDFLAGS = -version-info 0:0:0 -no-undefined -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/libjitsym.map
EXTRA_libjitsym_la_DEPENDENCIES = src/libjitsym.map

# Programs in the tree link this, which makes them real executables, not libtool's scripts.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_LIBADD = $(LIBDW_LIBS)
libinternal_la_SOURCES = \
	src/core/block.c src/core/block.h src/core/blocks.c src/core/bounds.h src/core/buffer.c \
	src/core/buffer.h src/core/change.h src/core/check.c src/core/check.h src/core/context.c \
	src/core/context.h src/core/draft.c src/core/draft.h src/core/guests.c src/core/host.c \
	src/core/host.h src/core/index.c src/core/index.h src/core/log.c src/core/log.h \
	src/core/memory.c src/core/memory.h src/core/observer.h src/core/outline.c \
	src/core/outline.h src/core/outputs.c src/core/outputs.h src/core/process.c \
	src/core/process.h src/core/settings.c src/core/settings.h src/core/text.c \
	src/core/text.h src/core/traps.c src/core/traps.h src/core/variable.c \
	src/core/variable.h \
	src/elf/abbrev.c src/elf/abbrev.h src/elf/blocks.h src/elf/cfi.c src/elf/cfi.h \
	src/elf/debugger_file.c src/elf/debugger_file.h src/elf/encoding.h src/elf/file.c \
	src/elf/file.h src/elf/info.c src/elf/info.h src/elf/lines.c src/elf/lines.h \
	src/elf/registers.c src/elf/registers.h \
	src/gdb/catalog.c src/gdb/catalog.h src/gdb/debugger.c src/gdb/debugger.h \
	src/gdb/descriptor.c src/gdb/descriptor.h src/gdb/entry.c src/gdb/entry.h \
	src/gdb/helper.c src/gdb/helper.h src/gdb/link.h src/gdb/merge.c src/gdb/merge.h \
	src/gdb/observer.c src/gdb/observer.h src/gdb/pattern.c src/gdb/pattern.h \
	src/gdb/rebuild.c src/gdb/rebuild.h src/gdb/repair.c src/gdb/repair.h src/gdb/sites.c \
	src/gdb/sites.h src/gdb/standin.c src/gdb/standin.h src/gdb/table.c src/gdb/table.h \
	src/guest/dwarf_index.c src/guest/dwarf_index.h src/guest/dwarf_unit.c \
	src/guest/dwarf_unit.h src/guest/elf_file.c src/guest/elf_file.h src/guest/elf_guest.c \
	src/guest/elf_symbols.c src/guest/elf_symbols.h src/guest/guest.c src/guest/guest.h \
	src/guest/name.c src/guest/name.h src/guest/outline.c src/guest/resolve.c \
	src/guest/resolve.h src/guest/sorted.h src/guest/symbols.c src/guest/symbols.h \
	src/guest/unit.c src/guest/unit.h \
	src/perf/held_file.c src/perf/held_file.h src/perf/jitdump.c src/perf/jitdump.h \
	src/perf/jitdump_format.h src/perf/perfmap.c src/perf/perfmap.h src/perf/records.c \
	src/perf/records.h src/perf/spans.c src/perf/spans.h

# The examples, which generate x86-64

noinst_PROGRAMS =
if HOST_X86_64
noinst_PROGRAMS += examples/hello examples/rvjit/rvjit
endif

examples_hello_LDADD = libinternal.la

examples_rvjit_rvjit_SOURCES = \
	examples/rvjit/arithmetic.c examples/rvjit/arithmetic.h examples/rvjit/cache.c \
	examples/rvjit/cache.h examples/rvjit/machine.c examples/rvjit/machine.h \
	examples/rvjit/main.c examples/rvjit/symbols.c examples/rvjit/symbols.h \
	examples/rvjit/translate.c examples/rvjit/translate.h examples/rvjit/x86.h
examples_rvjit_rvjit_CFLAGS = $(AM_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls
examples_rvjit_rvjit_LDADD = libinternal.la

guest_sources = \
	examples/rvjit/guest/guest.h examples/rvjit/guest/main.c examples/rvjit/guest/numbers.c \
	examples/rvjit/guest/runtime.c examples/rvjit/guest/sort.c
EXTRA_DIST += $(guest_sources)
CLEANFILES += examples/rvjit/guest/workload
if HAVE_RISCV_CC
noinst_DATA = examples/rvjit/guest/workload
endif

examples/rvjit/guest/workload: $(guest_sources)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(RISCV_CC) -march=rv64im -mabi=lp64 -nostdlib -static \
		-Wl,--no-relax -ffreestanding -g -Og -Wall -Wextra $(WERROR) -o $@ \
		$(abs_srcdir)/examples/rvjit/guest/*.c
