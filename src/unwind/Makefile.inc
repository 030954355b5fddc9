library_sources += \
	src/unwind/layouts.c src/unwind/layouts.h src/unwind/output.c src/unwind/output.h \
	src/unwind/region.c src/unwind/region.h src/unwind/rules.c src/unwind/rules.h \
	src/unwind/unwinders.c src/unwind/unwinders.h
