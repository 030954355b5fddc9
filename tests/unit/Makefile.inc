unit_tests = \
	tests/unit/allocation_test tests/unit/arguments_test tests/unit/blocks_test \
	tests/unit/cache_test tests/unit/cfi_test tests/unit/child_files_test \
	tests/unit/churn_test tests/unit/concurrency_test tests/unit/cpus_test tests/unit/die_test \
	tests/unit/emulator_test tests/unit/faults_test tests/unit/files_test \
	tests/unit/guest_test tests/unit/language_test tests/unit/locks_test \
	tests/unit/memory_test tests/unit/modules_test tests/unit/profile_test \
	tests/unit/property_test tests/unit/range_tree_test tests/unit/space_test \
	tests/unit/stack_test tests/unit/store_test tests/unit/variable_test \
	tests/unit/where_test tests/unit/object_test tests/unit/symbol_list_test
if HAVE_CMOCKA
check_PROGRAMS += $(unit_tests)
check_LTLIBRARIES = tests/unit/libsupport.la
TESTS += $(unit_tests)
else
TESTS += tests/unit/no-cmocka.sh
endif

# For the unit tests, the only programs without an LDADD of their own.
LDADD = tests/unit/libsupport.la libinternal.la -lcmocka
tests_unit_libsupport_la_SOURCES = \
	tests/unit/children.h tests/unit/expect.c tests/unit/expect.h tests/unit/read_gdb.c \
	tests/unit/read_gdb.h tests/unit/read_image.c tests/unit/read_image.h \
	tests/unit/read_perf.c tests/unit/read_perf.h tests/unit/self_guest.c \
	tests/unit/self_guest.h tests/unit/support.c tests/unit/support.h tests/unit/writers.h
# The tests read their own lines, whatever CFLAGS says.
tests_unit_libsupport_la_CFLAGS = $(AM_CFLAGS) -g

# objects.c has this object inside it. CFLAGS may choose the architecture, but nothing more.
tests/unit/object_sample.elf: tests/unit/object_sample.c
	$(AM_V_CC)$(MKDIR_P) tests/unit && $(CC) $(CFLAGS) -g -gz=none -O1 -ffunction-sections -fno-lto \
		-fno-sanitize=all -c -o $@ $(srcdir)/tests/unit/object_sample.c
tests/unit/objects.$(OBJEXT): tests/unit/object_sample.elf
CLEANFILES += tests/unit/object_sample.elf
tests_unit_object_test_SOURCES = tests/unit/object_test.c tests/unit/objects.c tests/unit/objects.h
tests_unit_allocation_test_SOURCES = tests/unit/allocation_test.c tests/unit/objects.c

tests_unit_allocation_test_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup \
	-Wl,--wrap=memalign

EXTRA_DIST += tests/unit/no-cmocka.sh
test_files += \
	tests/unit/glibc_names.c tests/unit/musl-root.sh tests/unit/object_sample.c

# Unlike `check`, this builds neither the command nor the examples.
check-unit: $(unit_tests)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(unit_tests)' check_PROGRAMS='$(unit_tests)'

.PHONY: check-unit
