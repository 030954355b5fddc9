# The library, whose folders come in the order of their layers

EXTRA_DIST += src/libjitsym.map src/libjitsym.abi
include_HEADERS = include/jitsym.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = libjitsym.pc

lib_LTLIBRARIES = libjitsym.la
libjitsym_la_SOURCES =
libjitsym_la_LIBADD = libinternal.la
# Never unloaded: the debugger's list and the fork handlers point into it.
libjitsym_la_LDFLAGS = -version-info 2:0:2 -no-undefined -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/libjitsym.map
EXTRA_libjitsym_la_DEPENDENCIES = src/libjitsym.map

# Programs in the tree link this, which makes them real executables, not libtool's scripts.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_LIBADD = $(LIBDW_LIBS)
if FROM_AMALGAMATION
nodist_libinternal_la_SOURCES = amalgamated.c
else
libinternal_la_SOURCES = $(library_sources)
if HAVE_LIBDW
libinternal_la_SOURCES += $(libdw_sources)
else
libinternal_la_SOURCES += src/guest/formats/no_libdw_guests.c
endif
endif

include src/util/Makefile.inc
include src/block/Makefile.inc
include src/elf/Makefile.inc
include src/dwarf/Makefile.inc
include src/guest/Makefile.inc
include src/output/Makefile.inc
include src/gdb/Makefile.inc
include src/perf/Makefile.inc
include src/unwind/Makefile.inc
include src/api/Makefile.inc

# The amalgamation. No rule names the tarball's copy, which make would take for the build's own.

EXTRA_DIST += src/amalgamate.sh
CLEANFILES += amalgamated.c

amalgamated.c: src/amalgamate.sh $(library_sources) $(libdw_sources) src/guest/formats/no_libdw_guests.c
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) src/amalgamate.sh $(library_sources) -- $(libdw_sources)) \
		>$@.tmp && mv $@.tmp $@

amalgamation: amalgamated.c
	$(AM_V_at)$(MKDIR_P) $@ && cat amalgamated.c >$@/jitsym.c && \
		cat $(srcdir)/include/jitsym.h >$@/jitsym.h

dist-hook: amalgamation
	cp -R amalgamation $(distdir)

.PHONY: amalgamation

include src/tool/Makefile.inc
include src/python/Makefile.inc
