library_sources += \
	src/output/cache.h src/output/observer.c src/output/observer.h src/output/output.h \
	src/output/server.c src/output/server.h src/output/set.c src/output/set.h \
	src/output/settings.h
