library_sources += \
	src/unwind/layouts.c src/unwind/layouts.h src/unwind/region.c src/unwind/region.h \
	src/unwind/rules.c src/unwind/unwind_output.c src/unwind/unwind_output.h \
	src/unwind/unwinders.c src/unwind/unwinders.h
