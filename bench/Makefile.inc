benchmarks = bench/cost/cost bench/guests bench/policies bench/unwinding
EXTRA_PROGRAMS += $(benchmarks)
bench_cost_cost_SOURCES = bench/cost/baseline.c bench/cost/baseline.h bench/cost/main.c
bench_cost_cost_LDADD = libinternal.la
bench_guests_LDADD = libinternal.la
bench_policies_LDADD = libinternal.la

bench_unwinding_SOURCES = bench/unwinding.cc
bench_unwinding_CXXFLAGS = -std=c++17 -Wall -Wextra $(WERROR)
bench_unwinding_LDADD = libinternal.la

benchmarks: $(benchmarks)

test_files += \
	bench/bench_breakpoints.py bench/bench_chain.py bench/bench_cost.py bench/bench_debug.py \
	bench/bench_gdb.py bench/bench_gdb_objects.py bench/bench_guests.py bench/bench_inject.py \
	bench/bench_policies.py bench/bench_runtimes.py bench/bench_stacks.py \
	bench/bench_unwinding.py bench/measure.h bench/measure.py bench/run.py

.PHONY: benchmarks
