library_sources += \
	src/perf/held_file.c src/perf/held_file.h src/perf/image/growing_image.c \
	src/perf/image/growing_image.h src/perf/image/image.c src/perf/image/image_file.c \
	src/perf/image/image_file.h src/perf/image/image_headers.c src/perf/image/image_headers.h \
	src/perf/image/image_layout.h src/perf/jitdump/dump_records.c \
	src/perf/jitdump/dump_records.h src/perf/jitdump/dump_writer.c \
	src/perf/jitdump/dump_writer.h src/perf/jitdump/jitdump.c \
	src/perf/jitdump/jitdump_format.h src/perf/jitdump/prefault.c src/perf/jitdump/prefault.h \
	src/perf/jitdump/spool.c src/perf/jitdump/spool.h src/perf/leftovers.c \
	src/perf/leftovers.h src/perf/perf_clock.c src/perf/perf_clock.h src/perf/perf_outputs.h \
	src/perf/perfmap.c src/perf/profiler_file.c src/perf/profiler_file.h src/perf/spans.c \
	src/perf/spans.h
