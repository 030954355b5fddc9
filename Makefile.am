ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/include -I$(srcdir)/src
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -fvisibility=hidden $(WERROR)

EXTRA_DIST = README.md examples/flamegraph.py dev setup.cfg src/libjitsym.map src/libjitsym.abi \
	docs/architecture.md docs/debug.md docs/flamegraph.svg docs/formats.md docs/gdb.md docs/guests.md \
	docs/building.md docs/integrating.md docs/languages.md docs/perf.md docs/performance.md \
	docs/symbol-files.md docs/translators.md
CLEANFILES =

# The library

include_HEADERS = include/jitsym.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = libjitsym.pc

lib_LTLIBRARIES = libjitsym.la
libjitsym_la_SOURCES =
libjitsym_la_LIBADD = libinternal.la
# Never unloaded: the debugger's list and the fork handlers point into it.
libjitsym_la_LDFLAGS = -version-info 2:0:2 -no-undefined -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/libjitsym.map
EXTRA_libjitsym_la_DEPENDENCIES = src/libjitsym.map

# Programs in the tree link this, which makes them real executables, not libtool's scripts.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_LIBADD = $(LIBDW_LIBS)
if FROM_AMALGAMATION
nodist_libinternal_la_SOURCES = amalgamated.c
else
libinternal_la_SOURCES = $(library_sources)
if HAVE_LIBDW
libinternal_la_SOURCES += $(libdw_sources)
else
libinternal_la_SOURCES += src/guest/formats/no_libdw.c
endif
endif

library_sources = $(util_sources) $(block_sources) $(elf_sources) $(guest_sources) \
	$(output_sources) $(gdb_sources) $(perf_sources) $(unwind_sources) $(api_sources)

util_sources = \
	src/util/bounds.h src/util/buffer.c src/util/buffer.h src/util/cursor.h src/util/digest.c \
	src/util/digest.h src/util/gate.c src/util/gate.h src/util/hash.h src/util/heap.c \
	src/util/heap.h src/util/host.c src/util/host.h src/util/large_stack.c \
	src/util/large_stack.h src/util/locks.c src/util/locks.h src/util/log.c src/util/log.h \
	src/util/map.c src/util/map.h src/util/memory.c src/util/memory.h src/util/objects.c \
	src/util/objects.h src/util/protections.c src/util/protections.h src/util/ranges.c \
	src/util/ranges.h src/util/signals.h src/util/signature.c src/util/signature.h \
	src/util/sorted.h src/util/stack_switch.c src/util/stack_switch.h src/util/text.c \
	src/util/text.h src/util/vector.c src/util/vector.h
block_sources = \
	src/block/block.c src/block/block.h src/block/change.h src/block/draft.c src/block/draft.h \
	src/block/index.c src/block/index.h src/block/list.h src/block/machine_code.c \
	src/block/machine_code.h src/block/sources.c src/block/sources.h
elf_sources = \
	src/elf/bare_file.c src/elf/bare_file.h src/elf/cfi.c src/elf/cfi.h src/elf/cfi_reader.c \
	src/elf/cfi_reader.h src/elf/debugger_batch.c src/elf/debugger_batch.h \
	src/elf/debugger_file.c src/elf/debugger_file.h src/elf/debugger_growth.c \
	src/elf/debugger_growth.h src/elf/debugger_symbols.c src/elf/debugger_symbols.h \
	src/elf/die.c src/elf/die.h src/elf/encoding.h src/elf/expression.h src/elf/functions.c \
	src/elf/functions.h src/elf/growing_elf.c src/elf/growing_elf.h src/elf/growing_unit.c \
	src/elf/growing_unit.h src/elf/info.c src/elf/info.h src/elf/lines.c src/elf/lines.h \
	src/elf/naming.c src/elf/naming.h src/elf/ordered.h src/elf/profiler_file.c \
	src/elf/profiler_file.h src/elf/registers.c src/elf/registers.h src/elf/variables.c \
	src/elf/variables.h src/elf/writer.c src/elf/writer.h src/elf/zones.c src/elf/zones.h
guest_sources = \
	$(text_format_sources) src/guest/catalog.c src/guest/catalog.h src/guest/details.c \
	src/guest/details.h src/guest/formats/format.h src/guest/formats/list.c \
	src/guest/formats/list.h src/guest/formats/other_binaries.c \
	src/guest/formats/other_binaries.h src/guest/formats/source_file.c \
	src/guest/formats/source_file.h src/guest/formats/user_file.c src/guest/listing.c \
	src/guest/listing.h src/guest/locate.c src/guest/locate.h src/guest/memory.c \
	src/guest/memory.h src/guest/mirrors.c \
	src/guest/mirrors.h src/guest/module.c src/guest/module.h src/guest/name.c \
	src/guest/name.h src/guest/nesting.c src/guest/nesting.h src/guest/options.h \
	src/guest/overlays.c src/guest/overlays.h src/guest/place.h src/guest/resolve.c \
	src/guest/resolve.h src/guest/set.c src/guest/set.h src/guest/shapes.h src/guest/space.c \
	src/guest/space.h src/guest/statements.c src/guest/statements.h src/guest/symbols.c \
	src/guest/symbols.h src/guest/unit.c src/guest/unit.h src/guest/view.c src/guest/view.h
include src/guest/formats/text/Makefile.inc
libdw_sources = \
	src/guest/formats/elf/debug_search.c src/guest/formats/elf/debug_search.h \
	src/guest/formats/elf/discarded.c src/guest/formats/elf/discarded.h \
	src/guest/formats/elf/dwarf_decoder.h src/guest/formats/elf/dwarf_index.c \
	src/guest/formats/elf/dwarf_index.h src/guest/formats/elf/dwarf_lines.c \
	src/guest/formats/elf/dwarf_lines.h src/guest/formats/elf/dwarf_names.c \
	src/guest/formats/elf/dwarf_names.h src/guest/formats/elf/dwarf_overlays.c \
	src/guest/formats/elf/dwarf_overlays.h src/guest/formats/elf/dwarf_scopes.c \
	src/guest/formats/elf/dwarf_scopes.h src/guest/formats/elf/dwarf_unit.c \
	src/guest/formats/elf/dwarf_unit.h src/guest/formats/elf/dwarf_walk.h \
	src/guest/formats/elf/elf_code.c src/guest/formats/elf/elf_code.h \
	src/guest/formats/elf/elf_dynamic.c src/guest/formats/elf/elf_dynamic.h \
	src/guest/formats/elf/elf_file.c src/guest/formats/elf/elf_file.h \
	src/guest/formats/elf/elf_frames.c src/guest/formats/elf/elf_frames.h \
	src/guest/formats/elf/elf_minidebug.c src/guest/formats/elf/elf_minidebug.h \
	src/guest/formats/elf/elf_module.c src/guest/formats/elf/elf_overlays.c \
	src/guest/formats/elf/elf_overlays.h src/guest/formats/elf/elf_plt.c \
	src/guest/formats/elf/elf_plt.h src/guest/formats/elf/elf_symbols.c \
	src/guest/formats/elf/elf_symbols.h src/guest/formats/elf/plt_code.c \
	src/guest/formats/elf/plt_code.h
output_sources = \
	src/output/cache.h src/output/observer.c src/output/observer.h src/output/output.h \
	src/output/server.c src/output/server.h src/output/set.c src/output/set.h src/output/settings.h
gdb_sources = \
	src/gdb/catalogs.c src/gdb/catalogs.h src/gdb/cpus.c src/gdb/cpus.h src/gdb/debugger.c \
	src/gdb/debugger.h src/gdb/descriptor.c src/gdb/descriptor.h src/gdb/entry.c \
	src/gdb/entry.h src/gdb/helper.c src/gdb/helper.h src/gdb/lifting.c src/gdb/lifting.h \
	src/gdb/link.c src/gdb/link.h src/gdb/listing.c src/gdb/listing.h src/gdb/merge.c \
	src/gdb/merge.h src/gdb/output.c src/gdb/output.h src/gdb/patches.c src/gdb/patches.h \
	src/gdb/pattern.c src/gdb/pattern.h src/gdb/plan.c src/gdb/plan.h \
	src/gdb/program_section.c src/gdb/program_section.h src/gdb/rebuild.c src/gdb/rebuild.h \
	src/gdb/region_entries.c src/gdb/region_entries.h src/gdb/repair.c src/gdb/repair.h \
	src/gdb/shared_code.c src/gdb/shared_code.h src/gdb/sites.c src/gdb/sites.h \
	src/gdb/standin.c src/gdb/standin.h src/gdb/state.c src/gdb/state.h src/gdb/static_cache.c \
	src/gdb/static_cache.h src/gdb/table.c src/gdb/table.h src/gdb/traps.c src/gdb/traps.h \
	src/gdb/wishes.c src/gdb/wishes.h
perf_sources = \
	src/perf/dump_records.c src/perf/dump_records.h src/perf/dump_writer.c \
	src/perf/dump_writer.h src/perf/growing_image.c src/perf/growing_image.h \
	src/perf/held_file.c src/perf/held_file.h src/perf/image.c src/perf/image.h \
	src/perf/image_file.c src/perf/image_file.h src/perf/image_headers.c \
	src/perf/image_headers.h src/perf/image_name.h src/perf/jitdump.c src/perf/jitdump.h \
	src/perf/jitdump_format.h src/perf/leftovers.c src/perf/leftovers.h src/perf/perf_clock.c \
	src/perf/perf_clock.h src/perf/perfmap.c src/perf/perfmap.h src/perf/prefault.c \
	src/perf/prefault.h src/perf/spans.c src/perf/spans.h src/perf/spool.c src/perf/spool.h
unwind_sources = \
	src/unwind/layouts.c src/unwind/layouts.h src/unwind/output.c src/unwind/output.h \
	src/unwind/region.c src/unwind/region.h src/unwind/rules.c src/unwind/rules.h \
	src/unwind/unwinders.c src/unwind/unwinders.h
api_sources = \
	src/api/block_calls.c src/api/cache_calls.c src/api/caches.h src/api/call.h \
	src/api/chain.c src/api/chain.h src/api/check.c src/api/check.h src/api/context.c \
	src/api/context.h src/api/context_calls.c src/api/declare.c src/api/describe.c \
	src/api/describe.h src/api/fields.c src/api/fields.h src/api/frames.c src/api/frames.h \
	src/api/guests.c src/api/guests.h src/api/inlines.c src/api/inlines.h src/api/locals.c \
	src/api/locals.h src/api/machine.c src/api/machine.h src/api/pieces.c src/api/pieces.h \
	src/api/process.c src/api/process.h src/api/regions.c src/api/regions.h src/api/settings.c \
	src/api/settings.h src/api/sizes.h src/api/source_calls.c src/api/source_files.c \
	src/api/source_files.h src/api/variable.c src/api/variable.h src/api/where.c

# The CMake package. Its folders are only known whole once make runs.

cmakedir = $(libdir)/cmake/jitsym
cmake_DATA = cmake/jitsym-config.cmake cmake/jitsym-config-version.cmake
EXTRA_DIST += $(cmake_DATA:=.in)
CLEANFILES += $(cmake_DATA)

$(cmake_DATA): $(cmake_DATA:=.in) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' \
		-e 's|@STATIC_LIBS[@]|$(LIBDW_LIBS) $(LIBS) $(EXPORT_FLAGS)|' $(srcdir)/$@.in >$@

# The amalgamation. No rule names the tarball's copy, which make would take for the build's own.

EXTRA_DIST += src/amalgamate.sh
CLEANFILES += amalgamated.c

amalgamated.c: src/amalgamate.sh $(library_sources) $(libdw_sources) src/guest/formats/no_libdw.c
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) src/amalgamate.sh $(library_sources) -- $(libdw_sources)) \
		>$@.tmp && mv $@.tmp $@

amalgamation: amalgamated.c
	$(AM_V_at)$(MKDIR_P) $@ && cat amalgamated.c >$@/jitsym.c && \
		cat $(srcdir)/include/jitsym.h >$@/jitsym.h

dist-hook: amalgamation
	cp -R amalgamation $(distdir)

# The command and the gdb helper

bin_PROGRAMS = src/tool/jitsym
src_tool_jitsym_SOURCES = src/tool/main.c src/tool/gdb.c
src_tool_jitsym_LDADD = src/tool/libcommands.la libinternal.la

noinst_LTLIBRARIES += src/tool/libcommands.la
src_tool_libcommands_la_CPPFLAGS = $(AM_CPPFLAGS) -DSCRIPT_FOLDER='"$(pkgdatadir)"'
src_tool_libcommands_la_SOURCES = \
	src/tool/dump/command.c src/tool/dump/fields.c src/tool/dump/fields.h \
	src/tool/dump/summary.c src/tool/dump/summary.h src/tool/dump_reader.c \
	src/tool/dump_reader.h src/tool/files.c src/tool/files.h src/tool/inject/code_file.c \
	src/tool/inject/code_file.h src/tool/inject/command.c src/tool/inject/diagnosis.c \
	src/tool/inject/diagnosis.h src/tool/inject/dump_loader.c src/tool/inject/dump_loader.h \
	src/tool/inject/dump_sources.c src/tool/inject/dump_sources.h \
	src/tool/inject/frame_reader.c src/tool/inject/frame_reader.h src/tool/inject/injection.c \
	src/tool/inject/injection.h src/tool/inject/load_record.c src/tool/inject/load_record.h \
	src/tool/inject/namesakes.c src/tool/inject/namesakes.h src/tool/inject/perf_data.c \
	src/tool/inject/perf_data.h src/tool/inject/perf_map.c src/tool/inject/perf_map.h \
	src/tool/inject/processes.c src/tool/inject/processes.h src/tool/inject/sample.c \
	src/tool/inject/sample.h src/tool/inject/symbol_files.c src/tool/inject/symbol_files.h \
	src/tool/inject/timeline.c src/tool/inject/timeline.h src/tool/progress.c \
	src/tool/progress.h src/tool/record/child.c src/tool/record/child.h \
	src/tool/record/command.c src/tool/record/options.c src/tool/record/options.h \
	src/tool/symbols.c src/tool/tool.c src/tool/tool.h src/tool/user_module.c \
	src/tool/user_module.h

check_PROGRAMS =
include src/tool/serve/Makefile.inc
if HAVE_LIBDW
src_tool_libcommands_la_SOURCES += $(shadow_sources) $(serve_sources)
else
src_tool_libcommands_la_SOURCES += src/tool/shadow/no_libdw.c src/tool/serve/no_libdw.c
endif

shadow_sources = \
	src/tool/shadow/abi.c src/tool/shadow/abi.h src/tool/shadow/attributes.c \
	src/tool/shadow/attributes.h src/tool/shadow/carriers.c src/tool/shadow/carriers.h \
	src/tool/shadow/command.c src/tool/shadow/debug_info.c src/tool/shadow/debug_info.h \
	src/tool/shadow/entries.c src/tool/shadow/entries.h src/tool/shadow/facts.c \
	src/tool/shadow/facts.h src/tool/shadow/file.c src/tool/shadow/file.h \
	src/tool/shadow/frames.c src/tool/shadow/frames.h src/tool/shadow/guest.c \
	src/tool/shadow/guest.h src/tool/shadow/lines.c src/tool/shadow/lines.h \
	src/tool/shadow/locations.c src/tool/shadow/locations.h src/tool/shadow/operations.c \
	src/tool/shadow/operations.h src/tool/shadow/register_variables.c \
	src/tool/shadow/register_variables.h src/tool/shadow/riscv_decode.c \
	src/tool/shadow/riscv_decode.h src/tool/shadow/riscv_rows.c src/tool/shadow/riscv_rows.h \
	src/tool/shadow/rows.c src/tool/shadow/rows.h src/tool/shadow/shadow.h \
	src/tool/shadow/symbol_units.c src/tool/shadow/symbol_units.h

# Each follows the files that it imports. The script lies beside the command, which looks there.
helper_parts = \
	src/gdb/script/version.py src/gdb/script/terminal.py src/gdb/script/language.py \
	src/gdb/script/library.py src/gdb/script/blocks.py src/gdb/script/breakpoints.py \
	src/gdb/script/names.py src/gdb/script/patterns.py src/gdb/script/symbol_files.py \
	src/gdb/script/copies.py src/gdb/script/hooks.py src/gdb/script/listener.py \
	src/gdb/script/instructions.py src/gdb/script/library_code.py src/gdb/script/pruner.py \
	src/gdb/script/elf.py src/gdb/script/mirrors.py src/gdb/script/sites.py \
	src/gdb/script/stale_stop.py src/gdb/script/reviver.py src/gdb/script/machine.py \
	src/gdb/script/shadow.py src/gdb/script/guard.py src/gdb/script/replacements.py \
	src/gdb/script/session.py src/gdb/script/markers.py src/gdb/script/frames.py \
	src/gdb/script/commands.py src/gdb/script/stripped.py src/gdb/script/conditions.py \
	src/gdb/script/shadows.py src/gdb/script/host_frames.py src/gdb/script/spots.py \
	src/gdb/script/unwinder.py src/gdb/script/x86_frames.py \
	src/gdb/script/undescribed_frames.py src/gdb/script/guests.py \
	src/gdb/script/guest_symbols.py src/gdb/script/guest_commands.py src/gdb/script/traps.py \
	src/gdb/script/runner.py src/gdb/script/motion.py src/gdb/script/results.py \
	src/gdb/script/plan.py src/gdb/script/stepping.py src/gdb/script/step_commands.py \
	src/gdb/script/sources.py src/gdb/script/install.py
pkgdata_DATA = src/tool/jitsym-gdb.py src/tool/jitsym-debug.py
EXTRA_DIST += $(helper_parts) src/gdb/script/__init__.py src/gdb/script/join.sh
CLEANFILES += $(pkgdata_DATA)

src/tool/jitsym-gdb.py: src/gdb/script/join.sh $(helper_parts)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		(cd $(srcdir) && $(SHELL) src/gdb/script/join.sh $(helper_parts)) >$@.tmp && mv $@.tmp $@

# The manual

dist_man_MANS = \
	docs/man/__jit_debug_register_code.3 docs/man/jitsym.1 docs/man/jitsym_add_block.3 \
	docs/man/jitsym_add_mirror.3 docs/man/jitsym_add_source.3 docs/man/jitsym_add_symbols.3 \
	docs/man/jitsym_after_fork_child.3 docs/man/jitsym_after_fork_parent.3 \
	docs/man/jitsym_before_fork.3 docs/man/jitsym_cache_map.3 docs/man/jitsym_cache_unmap.3 \
	docs/man/jitsym_call_table.3 docs/man/jitsym_call_token.3 docs/man/jitsym_close.3 \
	docs/man/jitsym_debugger_attached.3 docs/man/jitsym_declare.3 docs/man/jitsym_flush.3 \
	docs/man/jitsym_forget_region.3 docs/man/jitsym_gdb_link.3 docs/man/jitsym_load_elf.3 \
	docs/man/jitsym_load_guest.3 docs/man/jitsym_move.3 docs/man/jitsym_open.3 \
	docs/man/jitsym_outputs.3 docs/man/jitsym_patch.3 docs/man/jitsym_remove.3 \
	docs/man/jitsym_report_signal.3 \
	docs/man/jitsym_reread.3 docs/man/jitsym_set_cpu.3 docs/man/jitsym_set_machine.3 \
	docs/man/jitsym_set_outputs.3 docs/man/jitsym_sync.3 docs/man/jitsym_unload.3 \
	docs/man/jitsym_unwind_region.3 docs/man/jitsym_unwind_region_for.3 \
	docs/man/jitsym_unwind_region_with.3 docs/man/jitsym_where.3 docs/man/libjitsym.7
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/tool/completion/jitsym

# The examples, which generate x86-64

noinst_PROGRAMS =
if HOST_X86_64
noinst_PROGRAMS += examples/hello examples/observer examples/rvjit/rvjit
endif

examples_hello_LDADD = libinternal.la
examples_observer_LDADD = libinternal.la

if HAVE_X86_64_CXX
noinst_PROGRAMS += examples/calc
endif
examples_calc_SOURCES = examples/calc.cc
examples_calc_CXXFLAGS = -std=c++17 -Wall -Wextra $(WERROR)
examples_calc_LDADD = libinternal.la

if HAVE_ASMJIT
noinst_PROGRAMS += examples/asmjit
endif
examples_asmjit_SOURCES = examples/asmjit.cc
examples_asmjit_CXXFLAGS = -std=c++17 -Wall -Wextra $(WERROR)
examples_asmjit_LDADD = libinternal.la -lasmjit

examples_rvjit_rvjit_SOURCES = examples/rvjit/main.c examples/rvjit/chain.c $(rvjit_sources)
rvjit_sources = \
	examples/rvjit/arithmetic.c examples/rvjit/arithmetic.h examples/rvjit/atomic.c \
	examples/rvjit/cache.c examples/rvjit/cache.h examples/rvjit/chain.h \
	examples/rvjit/compressed.c examples/rvjit/compressed.h examples/rvjit/disassemble.c \
	examples/rvjit/disassemble.h examples/rvjit/float.c examples/rvjit/float_state.c \
	examples/rvjit/float_state.h examples/rvjit/helpers.h examples/rvjit/instruction.h \
	examples/rvjit/loader.c examples/rvjit/loader.h examples/rvjit/machine.h \
	examples/rvjit/memory.c examples/rvjit/memory.h examples/rvjit/symbols.c \
	examples/rvjit/symbols.h examples/rvjit/syscalls.c examples/rvjit/syscalls.h \
	examples/rvjit/translate.c examples/rvjit/translate.h examples/rvjit/x86.h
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

include examples/console/Makefile.inc

# The tests

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(srcdir)/tests/support/run-pytest
AM_TESTS_ENVIRONMENT = JITSYM_BUILD='$(abs_builddir)'; export JITSYM_BUILD;

python_tests = \
	$(serve_tests) $(text_format_tests) $(console_tests) gdb-tests/test_attach.py gdb-tests/test_changes.py \
	gdb-tests/test_debug_libraries.py \
	gdb-tests/test_elflint.py gdb-tests/test_every_instruction.py gdb-tests/test_guest.py \
	gdb-tests/test_guest_architectures.py gdb-tests/test_guest_stack.py \
	gdb-tests/test_guest_steps.py gdb-tests/test_helper.py gdb-tests/test_languages.py \
	gdb-tests/test_lldb.py gdb-tests/test_many_guests.py gdb-tests/test_mid_change.py \
	gdb-tests/test_misses.py gdb-tests/test_names.py gdb-tests/test_oracle_breakpoints.py \
	gdb-tests/test_oracle_stacks.py gdb-tests/test_other_emulators.py \
	gdb-tests/test_patches.py gdb-tests/test_shapes.py gdb-tests/test_stops.py \
	gdb-tests/test_undescribed_frames.py perf-tests/test_diagnosis.py \
	perf-tests/test_guest_stacks.py perf-tests/test_image.py perf-tests/test_inject.py \
	perf-tests/test_language_profiles.py perf-tests/test_listing.py perf-tests/test_modules.py \
	perf-tests/test_other_tools.py perf-tests/test_record.py perf-tests/test_stock_perf.py \
	tests/guest/test_addresses.py tests/guest/test_losses.py tests/guest/test_overlays.py \
	tests/guest/test_stubs.py tests/guest/test_toolchains.py \
	tests/install/test_build_systems.py tests/install/test_install.py \
	tests/install/test_release.py tests/install/test_vendoring.py tests/tool/test_dump.py \
	tests/tool/test_examples.py tests/tool/test_folders.py tests/tool/test_layers.py \
	tests/tool/test_real_guests.py tests/tool/test_rvjit.py tests/tool/test_symbols.py \
	tests/tool/test_unwinding.py
TESTS = $(python_tests)
EXTRA_DIST += $(python_tests) $(test_files)
test_files = \
	bench/bench_breakpoints.py bench/bench_chain.py bench/bench_cost.py bench/bench_debug.py \
	bench/bench_gdb.py bench/bench_guests.py bench/bench_inject.py bench/bench_policies.py \
	bench/bench_stacks.py bench/bench_unwinding.py bench/measure.h bench/measure.py bench/run.py \
	gdb-tests/conftest.py gdb-tests/test_hosts.py perf-tests/conftest.py tests/check-layers.sh \
	tests/conftest.py tests/fuzz/no-unwinding.dump tests/fuzz/target.h \
	tests/guest/test_newer_libdw.py tests/install/conftest.py \
	tests/install/consumers/language_main.c tests/install/consumers/loader.c \
	tests/install/consumers/manual_main.c tests/install/consumers/plain.c \
	tests/install/consumers/portable.c tests/install/consumers/second_jit.c \
	tests/install/consumers/static_cache.c tests/install/released/0.1.0/every_call.c \
	tests/install/released/0.1.0/jitsym.h tests/install/released/0.2.0/every_call.c \
	tests/install/released/0.2.0/jitsym.h tests/install/released/fence.h \
	tests/support/__init__.py tests/support/debugger.py tests/support/fixtures.py \
	tests/support/guests.py tests/support/guests/arithmetic.c tests/support/guests/busy.c \
	tests/support/guests/busy_twin.c tests/support/guests/calculator.cc \
	tests/support/guests/callers.cc tests/support/guests/chain.c \
	tests/support/dynamic_guests.py tests/support/guests/dynamic_library.c \
	tests/support/guests/dynamic_main.c tests/support/guests/dynamic_plugin.c \
	tests/support/guests/counted.c tests/support/guests/hosted.c \
	tests/support/guests/imports.c tests/support/guests/javascript.c \
	tests/support/guests/orders.js tests/support/guests/portable.c \
	tests/support/guests/relay.c tests/support/guests/riscv_extensions.c \
	tests/support/guests/riscv_steady.c tests/support/guests/runtime.c \
	tests/support/guests/runtime.h tests/support/guests/shadows.c \
	tests/support/guests/shapes.cc tests/support/guests/steps.c tests/support/guests/tree.c \
	tests/support/install.py tests/support/jitdump.py tests/support/oracle.py \
	tests/support/profiler.py tests/support/programs/stack_switch.c \
	tests/support/programs/undescribed.c tests/support/programs/unwinding.cc \
	tests/support/programs/unwinding_blocks.h tests/support/real_guests.py \
	tests/support/run-pytest tests/support/shapes.py tests/support/small_stack.h \
	tests/support/split_dwarf.py tests/support/stacks.py tests/support/steps.py \
	tests/support/symbol_files.py tests/support/toolchains.py tests/support/tools.py \
	tests/tool/data/0.1.0-summary.json tests/tool/data/0.1.0.dump tests/tool/data/0.1.0.json \
	tests/unit/glibc_names.c tests/unit/musl-root.sh tests/unit/no-cmocka.sh

if HOST_X86_64
check_PROGRAMS += tests/support/scriptjit/scriptjit tests/support/frozenjit tests/support/twinjit \
	tests/support/fixedjit tests/support/langjit tests/support/patchjit tests/support/shapejit
endif
tests_support_shapejit_LDADD = libinternal.la
tests_support_patchjit_LDADD = libinternal.la
tests_support_patchjit_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=free
tests_support_langjit_LDADD = libinternal.la
tests_support_scriptjit_scriptjit_SOURCES = \
	tests/support/scriptjit/cached.c tests/support/scriptjit/cached.h \
	tests/support/scriptjit/cores.c tests/support/scriptjit/cores.h \
	tests/support/scriptjit/jit.c tests/support/scriptjit/jit.h tests/support/scriptjit/main.c \
	tests/support/scriptjit/system.c tests/support/scriptjit/system.h
tests_support_scriptjit_scriptjit_CFLAGS = $(AM_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls
tests_support_scriptjit_scriptjit_LDADD = libinternal.la

tests_support_frozenjit_LDADD = libinternal.la
tests_support_twinjit_SOURCES = tests/support/twinjit.c examples/rvjit/chain.c $(rvjit_sources)
tests_support_twinjit_CFLAGS = $(examples_rvjit_rvjit_CFLAGS)
tests_support_twinjit_LDADD = $(examples_rvjit_rvjit_LDADD)
tests_support_fixedjit_SOURCES = examples/rvjit/main.c tests/support/fixed_chain.c $(rvjit_sources)
tests_support_fixedjit_CFLAGS = $(examples_rvjit_rvjit_CFLAGS)
tests_support_fixedjit_LDADD = $(examples_rvjit_rvjit_LDADD)

check_PROGRAMS += tests/support/hostjit tests/support/resolve
if HAVE_BACKTRACE
check_PROGRAMS += tests/support/hostunwind
if HOST_X86_64
check_PROGRAMS += tests/support/deepjit
endif
endif
tests_support_deepjit_LDADD = libinternal.la
tests_support_hostunwind_CFLAGS = $(AM_CFLAGS) -fexceptions
tests_support_hostunwind_LDADD = libinternal.la
tests_support_hostjit_LDADD = libinternal.la
tests_support_resolve_LDADD = libinternal.la

unit_tests = \
	tests/unit/allocation_test tests/unit/arguments_test tests/unit/blocks_test \
	tests/unit/cache_test tests/unit/cfi_test tests/unit/child_files_test \
	tests/unit/churn_test tests/unit/concurrency_test tests/unit/cpus_test tests/unit/die_test \
	tests/unit/emulator_test tests/unit/faults_test tests/unit/files_test \
	tests/unit/guest_test tests/unit/language_test tests/unit/locks_test \
	tests/unit/memory_test tests/unit/modules_test tests/unit/profile_test \
	tests/unit/property_test tests/unit/stack_test tests/unit/variable_test \
	tests/unit/where_test $(text_format_unit_tests)
if HAVE_CMOCKA
check_PROGRAMS += $(unit_tests)
check_LTLIBRARIES = tests/unit/libsupport.la
TESTS += $(unit_tests)
else
TESTS += tests/unit/no-cmocka.sh
endif

# For the unit tests, the only programs without an LDADD of their own.
LDADD = tests/unit/libsupport.la libinternal.la -lcmocka
tests_unit_libsupport_la_SOURCES = \
	tests/unit/children.h tests/unit/expect.c tests/unit/expect.h tests/unit/read_gdb.c \
	tests/unit/read_gdb.h tests/unit/read_image.c tests/unit/read_image.h \
	tests/unit/read_perf.c tests/unit/read_perf.h tests/unit/self_guest.c \
	tests/unit/self_guest.h tests/unit/support.c tests/unit/support.h tests/unit/writers.h
# The tests read their own lines, whatever CFLAGS says.
tests_unit_libsupport_la_CFLAGS = $(AM_CFLAGS) -g

tests_unit_allocation_test_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup

fuzzers = \
	tests/fuzz/cfi tests/fuzz/guest tests/fuzz/jitdump tests/fuzz/perf_data \
	tests/fuzz/packets tests/fuzz/symbols tests/fuzz/variable
EXTRA_PROGRAMS = $(fuzzers) $(benchmarks)
CLEANFILES += $(EXTRA_PROGRAMS)
fuzzer_libs = src/tool/libcommands.la libinternal.la
tests_fuzz_cfi_LDADD = $(fuzzer_libs)
tests_fuzz_guest_LDADD = $(fuzzer_libs)
tests_fuzz_jitdump_LDADD = $(fuzzer_libs)
tests_fuzz_packets_LDADD = $(fuzzer_libs)
tests_fuzz_perf_data_LDADD = $(fuzzer_libs)
tests_fuzz_symbols_LDADD = $(fuzzer_libs)
tests_fuzz_variable_LDADD = $(fuzzer_libs)

# Needs clang, configured with -fsanitize=fuzzer-no-link in CFLAGS.
fuzzers:
	$(MAKE) $(AM_MAKEFLAGS) libinternal.la src/tool/libcommands.la
	$(MAKE) $(AM_MAKEFLAGS) LDFLAGS='$(LDFLAGS) -Wc,-fsanitize=fuzzer' $(fuzzers)

benchmarks = bench/cost/cost bench/guests bench/policies bench/unwinding
bench_cost_cost_SOURCES = bench/cost/baseline.c bench/cost/baseline.h bench/cost/main.c
bench_cost_cost_LDADD = libinternal.la
bench_guests_LDADD = libinternal.la
bench_policies_LDADD = libinternal.la

bench_unwinding_SOURCES = bench/unwinding.cc
bench_unwinding_CXXFLAGS = -std=c++17 -Wall -Wextra $(WERROR)
bench_unwinding_LDADD = libinternal.la

benchmarks: $(benchmarks)

clean-local:
	rm -rf real-guests
	test '$(srcdir)' = . || rm -rf amalgamation

check-unit:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(unit_tests)' check_PROGRAMS='$(unit_tests)'

.PHONY: amalgamation benchmarks check-unit fuzzers
