library_sources += \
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
