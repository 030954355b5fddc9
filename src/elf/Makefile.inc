library_sources += \
	src/elf/cfi.c src/elf/cfi.h src/elf/cfi_reader.c src/elf/die.c src/elf/die.h \
	src/elf/encoding.h src/elf/expression.h src/elf/writer.c src/elf/writer.h
