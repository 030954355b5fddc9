architecture_sources = src/tool/serve/architectures/architecture.h \
    src/tool/serve/architectures/architecture.c src/tool/serve/architectures/description.c \
    src/tool/serve/architectures/rows.h src/tool/serve/architectures/arm.c \
    src/tool/serve/architectures/mips.c src/tool/serve/architectures/powerpc.c \
    src/tool/serve/architectures/riscv.c src/tool/serve/architectures/sh.c \
    src/tool/serve/architectures/x86.c
architecture_tests = gdb-tests/test_debug_architectures.py

EXTRA_DIST += tests/support/guests/portable.c tests/support/guests/thread_local.c \
    tests/support/record_trace.py
if HOST_X86_64
check_PROGRAMS += tests/support/replayjit
endif
tests_support_replayjit_LDADD = libinternal.la
