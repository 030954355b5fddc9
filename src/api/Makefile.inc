library_sources += \
	src/api/block_calls.c src/api/cache_calls.c src/api/call.h src/api/chain.c src/api/check.c \
	src/api/check.h src/api/context.c src/api/context.h src/api/context_calls.c \
	src/api/declare.c src/api/describe/describe.c src/api/describe/describe.h \
	src/api/describe/frames.c src/api/describe/inlines.c src/api/describe/locals.c \
	src/api/describe/parts.h src/api/describe/pieces.c src/api/describe/plain_block.c \
	src/api/describe/source_files.c src/api/fields.c src/api/fields.h src/api/gdb_on_demand.c \
	src/api/gdb_on_demand.h src/api/guest_calls.c src/api/internal_calls.h src/api/machine.c \
	src/api/object_calls.c src/api/regions.c src/api/registry.c src/api/registry.h \
	src/api/setup.c src/api/setup.h src/api/sizes.h src/api/source_calls.c src/api/switches.h \
	src/api/variable.c src/api/variable.h src/api/where.c
