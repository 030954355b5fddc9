ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/include -I$(srcdir)/src
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -fvisibility=hidden $(WERROR)

# Libtool would compile each file twice, although it fills even libjitsym.a with the objects for the
# shared library. Only the last link has to know about static libraries.
AM_LIBTOOLFLAGS = --tag=disable-static
libjitsym_la_LIBTOOLFLAGS =

# Each folder's fragment adds to these.
EXTRA_DIST = README.md dev build-aux/dev setup.cfg
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_PROGRAMS =
check_PROGRAMS =
library_sources =

include src/Makefile.inc
include cmake/Makefile.inc
include docs/Makefile.inc
include examples/Makefile.inc
include tests/Makefile.inc
include gdb-tests/Makefile.inc
include perf-tests/Makefile.inc
include bench/Makefile.inc

clean-local:
	rm -rf real-guests pycache
	test '$(srcdir)' = . || rm -rf amalgamation
