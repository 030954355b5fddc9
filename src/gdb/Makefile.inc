library_sources += \
	src/gdb/breakpoints/announce.c src/gdb/breakpoints/announce.h \
	src/gdb/breakpoints/catalog_entries.c src/gdb/breakpoints/catalog_entries.h \
	src/gdb/breakpoints/catalogs.c src/gdb/breakpoints/catalogs.h \
	src/gdb/breakpoints/entry_status.c src/gdb/breakpoints/entry_status.h \
	src/gdb/breakpoints/helper.c src/gdb/breakpoints/helper.h src/gdb/breakpoints/lifting.c \
	src/gdb/breakpoints/lifting.h src/gdb/breakpoints/mailbox.c src/gdb/breakpoints/mailbox.h \
	src/gdb/breakpoints/patches.c src/gdb/breakpoints/patches.h src/gdb/breakpoints/repair.c \
	src/gdb/breakpoints/repair.h src/gdb/breakpoints/shared_code.c \
	src/gdb/breakpoints/shared_code.h src/gdb/breakpoints/sites.c src/gdb/breakpoints/sites.h \
	src/gdb/breakpoints/standin.c src/gdb/breakpoints/standin.h \
	src/gdb/breakpoints/trap_scan.c src/gdb/breakpoints/trap_scan.h \
	src/gdb/breakpoints/wanted.c src/gdb/breakpoints/wanted.h src/gdb/gdb_output.c \
	src/gdb/gdb_output.h src/gdb/link/link.c src/gdb/link/link.h src/gdb/link/thread_cpus.c \
	src/gdb/link/thread_cpus.h src/gdb/list/debugger.c src/gdb/list/debugger.h \
	src/gdb/list/descriptor.c src/gdb/list/descriptor.h src/gdb/list/entry.c \
	src/gdb/list/entry.h src/gdb/list/entry_table.c src/gdb/list/entry_table.h \
	src/gdb/list/jit_interface.c src/gdb/list/jit_interface.h src/gdb/list/object_ring.c \
	src/gdb/list/object_ring.h src/gdb/list/state.c src/gdb/list/state.h \
	src/gdb/program_section.c src/gdb/program_section.h src/gdb/region_entries.c \
	src/gdb/region_entries.h src/gdb/static_cache.c src/gdb/static_cache.h \
	src/gdb/symfile/bare_file.c src/gdb/symfile/bare_file.h src/gdb/symfile/debugger_batch.c \
	src/gdb/symfile/debugger_batch.h src/gdb/symfile/debugger_file.c \
	src/gdb/symfile/debugger_file.h src/gdb/symfile/debugger_growth.c \
	src/gdb/symfile/debugger_growth.h src/gdb/symfile/debugger_symbols.c \
	src/gdb/symfile/debugger_symbols.h src/gdb/symfile/growing_elf.c \
	src/gdb/symfile/growing_elf.h src/gdb/symfile/growing_unit.c \
	src/gdb/symfile/growing_unit.h src/gdb/update/merge.c src/gdb/update/merge.h \
	src/gdb/update/object_entries.c src/gdb/update/object_entries.h src/gdb/update/plan.c \
	src/gdb/update/plan.h src/gdb/update/rebuild.c src/gdb/update/rebuild.h
