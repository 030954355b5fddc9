include gdb-tests/debug-oracle.inc
include src/tool/serve/architectures/Makefile.inc
include src/tool/serve/symbol_files/Makefile.inc
include gdb-tests/debug-clients.inc

serve_sources = $(architecture_sources) $(symbol_file_sources) \
	src/tool/hex.h src/tool/process/blocks.c src/tool/process/blocks.h src/tool/process/core.c \
	src/tool/process/guests.c src/tool/process/host_cpu.c src/tool/process/host_cpu.h \
	src/tool/process/library.c src/tool/process/library.h src/tool/process/process.c \
	src/tool/process/process.h src/tool/process/stack.c src/tool/process/stack.h \
	src/tool/process/tracee.c src/tool/process/tracee.h src/tool/process/tracee_memory.c \
	src/tool/process/tracee_start.c src/tool/serve/announcements.c \
	src/tool/serve/announcements.h src/tool/serve/arrivals.c src/tool/serve/arrivals.h \
	src/tool/serve/blocks_file.c src/tool/serve/blocks_file.h src/tool/serve/breakpoints.c \
	src/tool/serve/breakpoints.h src/tool/serve/changes.c src/tool/serve/changes.h \
	src/tool/serve/conditions.c src/tool/serve/conditions.h src/tool/serve/cpus.c \
	src/tool/serve/cpus.h src/tool/serve/debug.c src/tool/serve/drive.c src/tool/serve/drive.h \
	src/tool/serve/elf_facts.c src/tool/serve/elf_facts.h src/tool/serve/events.c \
	src/tool/serve/events.h src/tool/serve/false_hits.c src/tool/serve/false_hits.h \
	src/tool/serve/file_store.c src/tool/serve/file_store.h src/tool/serve/files.c \
	src/tool/serve/files.h src/tool/serve/files_parts.h src/tool/serve/instructions.h \
	src/tool/serve/launcher.c src/tool/serve/launcher.h src/tool/serve/memory.c \
	src/tool/serve/memory.h src/tool/serve/model.c src/tool/serve/model.h \
	src/tool/serve/names.c src/tool/serve/net.c src/tool/serve/net.h src/tool/serve/notices.c \
	src/tool/serve/notices.h src/tool/serve/options.c src/tool/serve/options.h \
	src/tool/serve/program.c src/tool/serve/protocol/connection.c \
	src/tool/serve/protocol/connection.h src/tool/serve/protocol/guest_control.c \
	src/tool/serve/protocol/guest_data.c src/tool/serve/protocol/guest_files.c \
	src/tool/serve/protocol/guest_process.c src/tool/serve/protocol/guest_queries.c \
	src/tool/serve/protocol/guest_view.c src/tool/serve/protocol/guest_view.h \
	src/tool/serve/protocol/host_view.c src/tool/serve/protocol/host_view.h \
	src/tool/serve/protocol/listener.c src/tool/serve/protocol/listener.h \
	src/tool/serve/protocol/packets.c src/tool/serve/protocol/packets.h \
	src/tool/serve/registers.c src/tool/serve/registers.h src/tool/serve/run.c \
	src/tool/serve/run.h src/tool/serve/serve.c src/tool/serve/server.c \
	src/tool/serve/server.h src/tool/serve/start.c src/tool/serve/start.h \
	src/tool/serve/stops.c src/tool/serve/stops.h src/tool/serve/target.c \
	src/tool/serve/target.h src/tool/serve/terminal.c src/tool/serve/terminal.h \
	src/tool/serve/tls.c src/tool/serve/tls.h src/tool/serve/traps.c src/tool/serve/traps.h \
	src/tool/serve/turns.c src/tool/serve/watchpoints.c src/tool/serve/watchpoints.h \
	src/tool/serve/wishes.c src/tool/serve/wishes.h
serve_tests = $(debug_client_tests) $(debug_oracle_tests) \
	gdb-tests/test_debug_cores.py gdb-tests/test_debug_emulators.py \
	$(architecture_tests) $(symbol_file_tests)

# It lies beside the command, which looks there.
EXTRA_DIST += src/tool/serve/in_gdb.py tests/support/debug.py
src/tool/jitsym-debug.py: src/tool/serve/in_gdb.py
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $(srcdir)/src/tool/serve/in_gdb.py >$@

if HOST_X86_64
check_PROGRAMS += tests/support/oddjit/oddjit
endif
tests_support_oddjit_oddjit_SOURCES = \
	tests/support/oddjit/cache.c tests/support/oddjit/execute.c tests/support/oddjit/main.c \
	tests/support/oddjit/odd.h
tests_support_oddjit_oddjit_LDADD = libinternal.la
EXTRA_DIST += tests/support/guests/odd.S
