library_sources += \
	src/util/arena.c src/util/arena.h src/util/bounds.h src/util/buffer.c src/util/buffer.h \
	src/util/cursor.h src/util/digest.c src/util/digest.h src/util/gate.c src/util/gate.h \
	src/util/hash.h src/util/host.c src/util/host.h src/util/host_memory.c \
	src/util/host_memory.h src/util/large_stack.c src/util/large_stack.h src/util/locks.c \
	src/util/locks.h src/util/log.c src/util/log.h src/util/map.c src/util/map.h \
	src/util/objects.c src/util/objects.h src/util/ordered.h src/util/protections.c \
	src/util/protections.h src/util/range_tree.c src/util/range_tree.h src/util/ranges.c \
	src/util/ranges.h src/util/signals.h src/util/signature.c src/util/signature.h \
	src/util/sorted.h src/util/stack_switch.c src/util/text.c src/util/text.h \
	src/util/vector.c src/util/vector.h
