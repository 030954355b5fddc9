# The CMake package. Its folders are only known whole once make runs.

cmakedir = $(libdir)/cmake/jitsym
cmake_DATA = cmake/jitsym-config.cmake cmake/jitsym-config-version.cmake
EXTRA_DIST += $(cmake_DATA:=.in)
CLEANFILES += $(cmake_DATA)

$(cmake_DATA): $(cmake_DATA:=.in) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' \
		-e 's|@STATIC_LIBS[@]|$(LIBDW_LIBS) $(LIBS) $(EXPORT_FLAGS)|' $(srcdir)/$@.in >$@
