architecture_sources = src/tool/serve/architectures/architecture.h \
    src/tool/serve/architectures/architecture.c src/tool/serve/architectures/description.c \
    src/tool/serve/architectures/rows.h src/tool/serve/architectures/arm.c \
    src/tool/serve/architectures/mips.c src/tool/serve/architectures/powerpc.c \
    src/tool/serve/architectures/riscv.c src/tool/serve/architectures/sh.c \
    src/tool/serve/architectures/x86.c
architecture_tests =
