ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/include -I$(srcdir)/src
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -fvisibility=hidden $(WERROR)

EXTRA_DIST = README.md examples/flamegraph.py dev setup.cfg src/libjitsym.map src/libjitsym.abi \
	docs/architecture.md docs/flamegraph.svg docs/formats.md docs/gdb.md docs/guests.md \
	docs/integrating.md docs/perf.md docs/performance.md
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
	src/core/adapter.c src/core/adapter.h src/core/block.c src/core/block.h src/core/blocks.c \
	src/core/bounds.h src/core/buffer.c src/core/buffer.h src/core/cache.c src/core/cache.h \
	src/core/call.h src/core/change.h src/core/check.c src/core/check.h src/core/context.c \
	src/core/context.h src/core/draft.c src/core/draft.h src/core/guests.c src/core/hash.h \
	src/core/heap.c src/core/heap.h src/core/host.c src/core/host.h src/core/index.c \
	src/core/index.h src/core/large_stack.c src/core/large_stack.h src/core/locks.c \
	src/core/locks.h src/core/log.c src/core/log.h src/core/memory.c src/core/memory.h \
	src/core/observer.h src/core/outline.c src/core/outline.h src/core/outputs.c \
	src/core/outputs.h src/core/process.c src/core/process.h src/core/ranges.c src/core/ranges.h \
	src/core/settings.c \
	src/core/settings.h src/core/sorted.h src/core/text.c src/core/text.h src/core/traps.c \
	src/core/traps.h src/core/variable.c src/core/variable.h \
	src/elf/abbrev.c src/elf/abbrev.h src/elf/blocks.h src/elf/cfi.c src/elf/cfi.h \
	src/elf/debugger_file.c src/elf/debugger_file.h src/elf/encoding.h src/elf/file.c \
	src/elf/file.h src/elf/info.c src/elf/info.h src/elf/lines.c src/elf/lines.h \
	src/elf/names.c src/elf/names.h src/elf/profiler_file.c src/elf/profiler_file.h \
	src/elf/registers.c src/elf/registers.h \
	src/gdb/catalog.c src/gdb/catalog.h src/gdb/debugger.c src/gdb/debugger.h \
	src/gdb/descriptor.c src/gdb/descriptor.h src/gdb/entry.c src/gdb/entry.h src/gdb/helper.c \
	src/gdb/helper.h src/gdb/link.c src/gdb/link.h src/gdb/merge.c src/gdb/merge.h src/gdb/observer.c \
	src/gdb/observer.h src/gdb/pattern.c src/gdb/pattern.h src/gdb/rebuild.c src/gdb/rebuild.h \
	src/gdb/repair.c src/gdb/repair.h src/gdb/sites.c src/gdb/sites.h src/gdb/standin.c \
	src/gdb/standin.h src/gdb/static_cache.c src/gdb/static_cache.h \
	src/gdb/program_section.c src/gdb/program_section.h src/gdb/table.c src/gdb/table.h \
	src/guest/guest.c src/guest/guest.h src/guest/guest_file.c src/guest/guest_file.h \
	src/guest/listed_guest.c src/guest/listed_guest.h src/guest/name.c src/guest/name.h \
	src/guest/outline.c src/guest/resolve.c src/guest/resolve.h src/guest/symbol_line.c \
	src/guest/symbol_line.h src/guest/symbols.c src/guest/symbols.h src/guest/text_guest.c \
	src/guest/unit.c src/guest/unit.h \
	src/perf/held_file.c src/perf/held_file.h src/perf/image.c src/perf/image.h \
	src/perf/image_file.c src/perf/image_file.h src/perf/image_name.h src/perf/jitdump.c \
	src/perf/jitdump.h src/perf/jitdump_format.h src/perf/perfmap.c src/perf/perfmap.h \
	src/perf/protections.c src/perf/protections.h src/perf/records.c src/perf/records.h \
	src/perf/spans.c src/perf/spans.h src/perf/writer.c src/perf/writer.h
if HAVE_LIBDW
libinternal_la_SOURCES += \
	src/guest/debug_file.c src/guest/debug_file.h src/guest/discarded.c \
	src/guest/discarded.h src/guest/dwarf_index.c src/guest/dwarf_index.h \
	src/guest/dwarf_unit.c src/guest/dwarf_unit.h src/guest/elf_file.c src/guest/elf_file.h \
	src/guest/elf_code.c src/guest/elf_code.h src/guest/elf_dynamic.c src/guest/elf_dynamic.h \
	src/guest/elf_guest.c src/guest/elf_symbols.c src/guest/elf_symbols.h
else
libinternal_la_SOURCES += src/guest/no_libdw.c
endif

# The command and the gdb helper

bin_PROGRAMS = src/tool/jitsym
src_tool_jitsym_SOURCES = src/tool/main.c src/tool/gdb.c
src_tool_jitsym_CPPFLAGS = $(AM_CPPFLAGS) -DHELPER_PATH='"$(pkgdatadir)/jitsym-gdb.py"'
src_tool_jitsym_LDADD = src/tool/libcommands.la libinternal.la

noinst_LTLIBRARIES += src/tool/libcommands.la
src_tool_libcommands_la_SOURCES = \
	src/tool/child.c src/tool/child.h src/tool/code_file.c src/tool/code_file.h \
	src/tool/cursor.h src/tool/diagnosis.c src/tool/diagnosis.h src/tool/dump.c \
	src/tool/dump_reader.c src/tool/dump_reader.h src/tool/dumps.c src/tool/dumps.h \
	src/tool/fields.c src/tool/fields.h src/tool/files.c src/tool/files.h \
	src/tool/frame_reader.c src/tool/frame_reader.h src/tool/inject.c src/tool/injection.c \
	src/tool/injection.h src/tool/load_record.c src/tool/load_record.h src/tool/perf_data.c \
	src/tool/perf_data.h src/tool/processes.c src/tool/processes.h src/tool/progress.c \
	src/tool/progress.h src/tool/record.c src/tool/record_options.c \
	src/tool/record_options.h src/tool/sample.c src/tool/sample.h \
	src/tool/summary.c src/tool/summary.h src/tool/timeline.c src/tool/timeline.h \
	src/tool/tool.c src/tool/tool.h

# Each follows the files that it imports. The script lies beside the command, which looks there.
helper_parts = \
	src/gdb/script/terminal.py src/gdb/script/library.py src/gdb/script/blocks.py \
	src/gdb/script/patterns.py src/gdb/script/elf.py src/gdb/script/symbol_files.py \
	src/gdb/script/copies.py src/gdb/script/sites.py src/gdb/script/listener.py \
	src/gdb/script/reviver.py src/gdb/script/stop_hook.py src/gdb/script/session.py \
	src/gdb/script/stripped.py src/gdb/script/commands.py src/gdb/script/install.py
pkgdata_DATA = src/tool/jitsym-gdb.py
EXTRA_DIST += $(helper_parts) src/gdb/script/__init__.py src/gdb/script/join.sh
CLEANFILES += $(pkgdata_DATA)

src/tool/jitsym-gdb.py: src/gdb/script/join.sh $(helper_parts)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		(cd $(srcdir) && $(SHELL) src/gdb/script/join.sh $(helper_parts)) >$@.tmp && mv $@.tmp $@

# The manual

dist_man_MANS = \
	docs/man/__jit_debug_register_code.3 docs/man/jitsym.1 docs/man/jitsym_add_block.3 \
	docs/man/jitsym_add_symbols.3 docs/man/jitsym_after_fork_child.3 \
	docs/man/jitsym_after_fork_parent.3 docs/man/jitsym_before_fork.3 \
	docs/man/jitsym_cache_map.3 docs/man/jitsym_cache_unmap.3 docs/man/jitsym_close.3 \
	docs/man/jitsym_flush.3 docs/man/jitsym_gdb_link.3 docs/man/jitsym_load_elf.3 \
	docs/man/jitsym_load_guest.3 docs/man/jitsym_move.3 docs/man/jitsym_open.3 \
	docs/man/jitsym_outputs.3 docs/man/jitsym_remove.3 docs/man/jitsym_reread.3 \
	docs/man/jitsym_set_outputs.3 docs/man/jitsym_sync.3 docs/man/jitsym_unload.3 \
	docs/man/libjitsym.7
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/tool/completion/jitsym

# The examples, which generate x86-64

noinst_PROGRAMS =
if HOST_X86_64
noinst_PROGRAMS += examples/hello examples/observer examples/rvjit/rvjit
endif

examples_hello_LDADD = libinternal.la
examples_observer_LDADD = libinternal.la

if HAVE_ASMJIT
noinst_PROGRAMS += examples/asmjit
endif
examples_asmjit_SOURCES = examples/asmjit.cc
examples_asmjit_CXXFLAGS = -std=c++17 -Wall -Wextra $(WERROR)
examples_asmjit_LDADD = libinternal.la -lasmjit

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
		'$(abs_srcdir)'/examples/rvjit/guest/*.c

# The tests

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(srcdir)/testlib/run-pytest
AM_TESTS_ENVIRONMENT = JITSYM_BUILD='$(abs_builddir)'; export JITSYM_BUILD;

python_tests = \
	gdb-tests/test_attach.py gdb-tests/test_changes.py gdb-tests/test_every_instruction.py \
	gdb-tests/test_guest.py gdb-tests/test_helper.py gdb-tests/test_lldb.py \
	gdb-tests/test_names.py gdb-tests/test_stops.py \
	perf-tests/test_diagnosis.py perf-tests/test_image.py perf-tests/test_inject.py \
	perf-tests/test_record.py perf-tests/test_stock_perf.py \
	src/tests/test_dump.py src/tests/test_elflint.py src/tests/test_examples.py \
	src/tests/test_folders.py src/tests/test_install.py src/tests/test_losses.py \
	src/tests/test_rvjit.py \
	src/tests/test_symbol_files.py src/tests/test_toolchains.py
TESTS = $(python_tests)
EXTRA_DIST += $(python_tests) gdb-tests/test_hosts.py src/tests/no-cmocka.sh \
	gdb-tests/conftest.py perf-tests/conftest.py src/tests/conftest.py \
	testlib/__init__.py testlib/debugger.py testlib/fixtures.py testlib/guests.py \
	testlib/jitdump.py testlib/profiler.py testlib/run-pytest testlib/small_stack.h \
	testlib/toolchains.py testlib/tools.py \
	testlib/consumers/loader.c testlib/consumers/manual_main.c testlib/consumers/plain.c \
	testlib/consumers/second_jit.c testlib/consumers/static_cache.c \
	testlib/guests/arithmetic.c testlib/guests/busy.c \
	testlib/guests/busy_twin.c testlib/guests/counted.c testlib/guests/portable.c \
	testlib/guests/runtime.c testlib/guests/runtime.h testlib/guests/shadows.c \
	testlib/guests/shapes.cc \
	perf-tests/bench/bench_cost.py perf-tests/bench/bench_gdb.py \
	perf-tests/bench/bench_inject.py perf-tests/bench/measure.py perf-tests/bench/run.py

check_PROGRAMS =
if HOST_X86_64
check_PROGRAMS += testlib/scriptjit/scriptjit
endif
testlib_scriptjit_scriptjit_SOURCES = \
	testlib/scriptjit/jit.c testlib/scriptjit/jit.h testlib/scriptjit/main.c \
	testlib/scriptjit/system.c testlib/scriptjit/system.h
testlib_scriptjit_scriptjit_CFLAGS = $(AM_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls
testlib_scriptjit_scriptjit_LDADD = libinternal.la

check_PROGRAMS += testlib/hostjit testlib/resolve
testlib_hostjit_LDADD = libinternal.la
testlib_resolve_LDADD = libinternal.la

unit_tests = \
	src/tests/allocation_test src/tests/arguments_test src/tests/blocks_test \
	src/tests/cache_test src/tests/child_files_test src/tests/concurrency_test \
	src/tests/emulator_test src/tests/faults_test src/tests/files_test src/tests/guest_test \
	src/tests/locks_test src/tests/memory_test src/tests/property_test src/tests/stack_test \
	src/tests/variable_test
if HAVE_CMOCKA
check_PROGRAMS += $(unit_tests)
check_LTLIBRARIES = src/tests/libsupport.la
TESTS += $(unit_tests)
else
TESTS += src/tests/no-cmocka.sh
endif

# For the unit tests, the only programs without an LDADD of their own.
LDADD = src/tests/libsupport.la libinternal.la -lcmocka
src_tests_libsupport_la_SOURCES = \
	src/tests/children.h src/tests/expect.c src/tests/expect.h src/tests/read_gdb.c src/tests/read_gdb.h \
	src/tests/read_image.c src/tests/read_image.h \
	src/tests/read_perf.c src/tests/read_perf.h src/tests/self_guest.c \
	src/tests/self_guest.h src/tests/support.c src/tests/support.h src/tests/writers.h
# The tests read their own lines, whatever CFLAGS says.
src_tests_libsupport_la_CFLAGS = $(AM_CFLAGS) -g

src_tests_allocation_test_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup

fuzzers = \
	src/tests/fuzz/guest src/tests/fuzz/jitdump src/tests/fuzz/perf_data \
	src/tests/fuzz/symbols src/tests/fuzz/variable
EXTRA_PROGRAMS = $(fuzzers) perf-tests/bench/cost/cost
EXTRA_DIST += src/tests/fuzz/target.h src/tests/fuzz/no-unwinding.dump
CLEANFILES += $(EXTRA_PROGRAMS)
fuzzer_libs = src/tool/libcommands.la libinternal.la
src_tests_fuzz_guest_LDADD = $(fuzzer_libs)
src_tests_fuzz_jitdump_LDADD = $(fuzzer_libs)
src_tests_fuzz_perf_data_LDADD = $(fuzzer_libs)
src_tests_fuzz_symbols_LDADD = $(fuzzer_libs)
src_tests_fuzz_variable_LDADD = $(fuzzer_libs)

# Needs clang, configured with -fsanitize=fuzzer-no-link in CFLAGS.
fuzzers:
	$(MAKE) $(AM_MAKEFLAGS) libinternal.la src/tool/libcommands.la
	$(MAKE) $(AM_MAKEFLAGS) LDFLAGS='$(LDFLAGS) -Wc,-fsanitize=fuzzer' $(fuzzers)

perf_tests_bench_cost_cost_SOURCES = \
	perf-tests/bench/cost/baseline.c perf-tests/bench/cost/baseline.h \
	perf-tests/bench/cost/main.c
perf_tests_bench_cost_cost_LDADD = libinternal.la

check-unit:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(unit_tests)'

.PHONY: check-unit fuzzers
