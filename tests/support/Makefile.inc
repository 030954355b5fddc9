# The JITs, guests and modules that the tests share

test_files += \
	tests/support/__init__.py tests/support/architectures.py tests/support/console.py \
	tests/support/conversations.py tests/support/debug.py tests/support/debugger.py \
	tests/support/dynamic_guests.py tests/support/examples.py tests/support/fixtures.py \
	tests/support/frame_rules.py tests/support/gdb_only.py tests/support/guests.py \
	tests/support/guests/arithmetic.c tests/support/guests/busy.c \
	tests/support/guests/busy_twin.c tests/support/guests/calculator.cc \
	tests/support/guests/callers.cc tests/support/guests/compiled.c \
	tests/support/guests/counted.c tests/support/guests/dynamic_library.c \
	tests/support/guests/dynamic_main.c tests/support/guests/dynamic_plugin.c \
	tests/support/guests/errands.c tests/support/guests/few_calls.c \
	tests/support/guests/hosted.c tests/support/guests/hot_loop.c \
	tests/support/guests/imports.c tests/support/guests/javascript.c \
	tests/support/guests/library_user.cc tests/support/guests/mips_algorithms.c \
	tests/support/guests/mips_frames.c tests/support/guests/mips_instructions.c \
	tests/support/guests/mips_overlays.c tests/support/guests/mips_switches.c \
	tests/support/guests/mips_watched.c tests/support/guests/mishaps.c \
	tests/support/guests/odd.S tests/support/guests/orders.js tests/support/guests/portable.c \
	tests/support/guests/relay.c tests/support/guests/riscv_extensions.c \
	tests/support/guests/riscv_start.S tests/support/guests/riscv_steady.c \
	tests/support/guests/riscv_switches.c tests/support/guests/runtime.c \
	tests/support/guests/runtime.h tests/support/guests/shadows.c \
	tests/support/guests/shapes.cc tests/support/guests/steps.c \
	tests/support/guests/thread_local.c tests/support/guests/tour.c \
	tests/support/guests/tree.c tests/support/install.py tests/support/jitdump.py \
	tests/support/named_guests.py tests/support/objects.py tests/support/oracle.py \
	tests/support/profiler.py tests/support/programs/contexts.c \
	tests/support/programs/gdb_hook.c tests/support/programs/gdb_hook.h \
	tests/support/programs/gdb_only.c tests/support/programs/perf_only.c \
	tests/support/programs/stack_switch.c tests/support/programs/undescribed.c \
	tests/support/programs/unwinding.cc tests/support/programs/unwinding_aarch64.h \
	tests/support/programs/unwinding_x86_64.h tests/support/real_guests.py \
	tests/support/record_trace.py tests/support/reports.py tests/support/reports.py \
	tests/support/run-pytest tests/support/runtimes.py tests/support/shapes.py \
	tests/support/small_stack.h tests/support/split_dwarf.py tests/support/stacks.py \
	tests/support/symbol_files.py tests/support/toolchains.py tests/support/tools.py \
	tests/support/tree.py

if HAVE_BACK_END
check_PROGRAMS += tests/support/oddjit/oddjit tests/support/patchjit tests/support/replayjit \
	tests/support/signaljit tests/support/splitjit tests/support/twinjit
endif
if HOST_X86_64
check_PROGRAMS += tests/support/fixedjit tests/support/langjit tests/support/objectjit \
	tests/support/scriptjit/scriptjit tests/support/shapejit
endif
tests_support_objectjit_LDADD = libinternal.la
tests_support_splitjit_CFLAGS = $(AM_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls
tests_support_splitjit_LDADD = libinternal.la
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

tests_support_twinjit_SOURCES = tests/support/twinjit.c examples/rvjit/chain.c $(rvjit_sources)
tests_support_twinjit_CFLAGS = $(examples_rvjit_rvjit_CFLAGS)
tests_support_twinjit_LDADD = $(examples_rvjit_rvjit_LDADD)
tests_support_fixedjit_SOURCES = examples/rvjit/main.c tests/support/fixed_chain.c $(rvjit_sources)
tests_support_fixedjit_CFLAGS = $(examples_rvjit_rvjit_CFLAGS)
tests_support_fixedjit_LDADD = $(examples_rvjit_rvjit_LDADD)
tests_support_signaljit_SOURCES = tests/support/guest_signals.c $(examples_rvjit_rvjit_SOURCES)
tests_support_signaljit_CFLAGS = $(examples_rvjit_rvjit_CFLAGS)
tests_support_signaljit_LDADD = $(examples_rvjit_rvjit_LDADD)
tests_support_signaljit_LDFLAGS = -Wl,--wrap=syscalls_run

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

tests_support_oddjit_oddjit_SOURCES = \
	tests/support/oddjit/cache.c tests/support/oddjit/execute.c tests/support/oddjit/main.c \
	tests/support/oddjit/host_code.c tests/support/oddjit/host_code.h tests/support/oddjit/odd.h
tests_support_oddjit_oddjit_LDADD = libinternal.la
tests_support_replayjit_LDADD = libinternal.la

if HAVE_LIBDW
check_PROGRAMS += tests/support/symbol_file
endif
tests_support_symbol_file_LDADD = src/tool/libcommands.la libinternal.la
