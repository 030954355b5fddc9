library_sources += \
	src/output/cache.h src/output/observer.c src/output/output.h src/output/output_set.c \
	src/output/output_set.h src/output/server_notices.c src/output/server_notices.h \
	src/output/settings.h
