library_sources += \
	src/perf/dump_records.c src/perf/dump_records.h src/perf/dump_writer.c \
	src/perf/dump_writer.h src/perf/growing_image.c src/perf/growing_image.h \
	src/perf/held_file.c src/perf/held_file.h src/perf/image.c src/perf/image.h \
	src/perf/image_file.c src/perf/image_file.h src/perf/image_headers.c \
	src/perf/image_headers.h src/perf/image_name.h src/perf/jitdump.c src/perf/jitdump.h \
	src/perf/jitdump_format.h src/perf/leftovers.c src/perf/leftovers.h src/perf/perf_clock.c \
	src/perf/perf_clock.h src/perf/perfmap.c src/perf/perfmap.h src/perf/prefault.c \
	src/perf/prefault.h src/perf/spans.c src/perf/spans.h src/perf/spool.c src/perf/spool.h
