library_sources += \
	src/api/block_calls.c src/api/cache_calls.c src/api/caches.h src/api/call.h \
	src/api/chain.c src/api/chain.h src/api/check.c src/api/check.h src/api/context.c \
	src/api/context.h src/api/context_calls.c src/api/declare.c src/api/describe.c \
	src/api/describe.h src/api/fields.c src/api/fields.h src/api/frames.c src/api/frames.h \
	src/api/guests.c src/api/guests.h src/api/inlines.c src/api/inlines.h src/api/locals.c \
	src/api/locals.h src/api/machine.c src/api/machine.h src/api/pieces.c src/api/pieces.h \
	src/api/process.c src/api/process.h src/api/regions.c src/api/regions.h src/api/settings.c \
	src/api/settings.h src/api/sizes.h src/api/source_calls.c src/api/source_files.c \
	src/api/source_files.h src/api/variable.c src/api/variable.h src/api/where.c
