library_sources += \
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
