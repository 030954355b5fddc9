library_sources += \
	src/guest/catalog.c src/guest/catalog.h src/guest/details.c src/guest/details.h \
	src/guest/formats/format.h src/guest/formats/list.c src/guest/formats/list.h \
	src/guest/formats/list_addresses.c src/guest/formats/list_addresses.h \
	src/guest/formats/object.h src/guest/formats/other_binaries.c \
	src/guest/formats/source_file.c src/guest/formats/source_file.h \
	src/guest/formats/text/assignments.c src/guest/formats/text/columns.c \
	src/guest/formats/text/columns.h src/guest/formats/text/csv.c \
	src/guest/formats/text/dolphin.c src/guest/formats/text/ghidra.c \
	src/guest/formats/text/gnu_ld.c src/guest/formats/text/kallsyms.c \
	src/guest/formats/text/list_line.c src/guest/formats/text/list_line.h \
	src/guest/formats/text/lld.c src/guest/formats/text/machine_hints.c \
	src/guest/formats/text/marks.c src/guest/formats/text/marks.h \
	src/guest/formats/text/nocash.c src/guest/formats/text/numbers.c \
	src/guest/formats/text/numbers.h src/guest/formats/text/other_formats.c \
	src/guest/formats/text/overlay_check.c src/guest/formats/text/overlay_check.h \
	src/guest/formats/text/plain.c src/guest/formats/text/ppsspp.c \
	src/guest/formats/text/ppsspp.h src/guest/formats/text/radix.c \
	src/guest/formats/text/radix.h src/guest/formats/text/script_line.c \
	src/guest/formats/text/script_line.h src/guest/formats/text/sections.c \
	src/guest/formats/text/sections.h src/guest/formats/text/text_file.c \
	src/guest/formats/text/text_file.h src/guest/formats/text/text_module.c \
	src/guest/formats/text/words.c src/guest/formats/text/words.h \
	src/guest/formats/user_file.c src/guest/guest_memory.c src/guest/guest_memory.h \
	src/guest/guest_options.h src/guest/guest_set.c src/guest/guest_set.h src/guest/listing.c \
	src/guest/listing.h src/guest/locate.c src/guest/locate.h src/guest/mirrors.c \
	src/guest/mirrors.h src/guest/module.c src/guest/module.h src/guest/module_finder.c \
	src/guest/module_finder.h src/guest/name.c src/guest/name.h src/guest/nesting.c \
	src/guest/nesting.h src/guest/overlays.c src/guest/overlays.h src/guest/place.h \
	src/guest/resolve.c src/guest/resolve.h src/guest/shapes.h src/guest/space.c \
	src/guest/space.h src/guest/statements.c src/guest/statements.h src/guest/symbols.c \
	src/guest/symbols.h src/guest/unit.c src/guest/unit.h

include src/guest/formats/elf/Makefile.inc
