library_sources += \
	src/output/cache.h src/output/live_objects.c src/output/live_objects.h \
	src/output/object_steps.c src/output/object_steps.h src/output/observer.c \
	src/output/output.h src/output/output_set.c src/output/output_set.h \
	src/output/server_notices.c src/output/server_notices.h src/output/settings.h
