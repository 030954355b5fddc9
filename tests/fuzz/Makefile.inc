fuzzers = \
	tests/fuzz/cfi tests/fuzz/guest tests/fuzz/jitdump tests/fuzz/perf_data \
	tests/fuzz/object tests/fuzz/packets tests/fuzz/runtime tests/fuzz/symbols tests/fuzz/variable
EXTRA_PROGRAMS += $(fuzzers)
fuzzer_libs = src/tool/libcommands.la libinternal.la
tests_fuzz_cfi_LDADD = $(fuzzer_libs)
tests_fuzz_guest_LDADD = $(fuzzer_libs)
tests_fuzz_jitdump_LDADD = $(fuzzer_libs)
tests_fuzz_object_LDADD = $(fuzzer_libs)
tests_fuzz_packets_LDADD = $(fuzzer_libs)
tests_fuzz_perf_data_LDADD = $(fuzzer_libs)
tests_fuzz_runtime_LDADD = $(fuzzer_libs)
tests_fuzz_symbols_LDADD = $(fuzzer_libs)
tests_fuzz_variable_LDADD = $(fuzzer_libs)

# Needs clang, configured with -fsanitize=fuzzer-no-link in CFLAGS.
fuzzers:
	$(MAKE) $(AM_MAKEFLAGS) libinternal.la src/tool/libcommands.la
	$(MAKE) $(AM_MAKEFLAGS) LDFLAGS='$(LDFLAGS) -Wc,-fsanitize=fuzzer' $(fuzzers)

test_files += \
	tests/fuzz/no-unwinding.dump tests/fuzz/records.h tests/fuzz/target.h

.PHONY: fuzzers
