library_sources += \
	src/dwarf/functions.c src/dwarf/guest_registers.c src/dwarf/info.c src/dwarf/info.h \
	src/dwarf/lines.c src/dwarf/lines.h src/dwarf/naming.c src/dwarf/naming.h \
	src/dwarf/unit_writer.h src/dwarf/variables.c src/dwarf/variables.h src/dwarf/zones.c \
	src/dwarf/zones.h
