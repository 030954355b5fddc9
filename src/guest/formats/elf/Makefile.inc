libdw_sources = \
	src/guest/formats/elf/debug_search.c src/guest/formats/elf/debug_search.h \
	src/guest/formats/elf/discarded.c src/guest/formats/elf/discarded.h \
	src/guest/formats/elf/dwarf_decoder.h src/guest/formats/elf/dwarf_index.c \
	src/guest/formats/elf/dwarf_index.h src/guest/formats/elf/dwarf_lines.c \
	src/guest/formats/elf/dwarf_lines.h src/guest/formats/elf/dwarf_names.c \
	src/guest/formats/elf/dwarf_names.h src/guest/formats/elf/dwarf_overlays.c \
	src/guest/formats/elf/dwarf_scopes.c src/guest/formats/elf/dwarf_unit.c \
	src/guest/formats/elf/dwarf_walk.h src/guest/formats/elf/elf_code.c \
	src/guest/formats/elf/elf_code.h src/guest/formats/elf/elf_dynamic.c \
	src/guest/formats/elf/elf_file.c src/guest/formats/elf/elf_file.h \
	src/guest/formats/elf/elf_frames.c src/guest/formats/elf/elf_minidebug.c \
	src/guest/formats/elf/elf_module.c src/guest/formats/elf/elf_overlays.c \
	src/guest/formats/elf/elf_overlays.h src/guest/formats/elf/elf_plt.c \
	src/guest/formats/elf/elf_readers.h src/guest/formats/elf/elf_symbols.c \
	src/guest/formats/elf/plt_code.c src/guest/formats/elf/plt_code.h
