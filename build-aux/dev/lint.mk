# The linters, one job each, and one job of clang-tidy for each file.
# `make -f build-aux/dev/lint.mk tidy/src/util/FILE.c` lints one file.

folders = include src examples tests gdb-tests perf-tests bench
c_files := $(shell find $(folders) -name '*.[ch]' -o -name '*.cc')
tidy_jobs = $(addprefix tidy/,$(filter-out %.h,$(c_files)))

# How many states the static analyzer may visit in one function. It tries unvisited code first, and
# spends the rest on ever more paths through the same code. `./dev lint --deep` sets clang's default.
ANALYZER_STATES ?= 20000

lint: mypy flake8 shellcheck clang-format $(tidy_jobs)

mypy:
	mypy --no-error-summary src/python/jitsym src/python/jitsym-gdb.py src/python/jitsym-debug.py \
		examples/flamegraph.py

flake8:
	flake8 --jobs=1

# The files that the scripts source are checked as part of them.
shellcheck:
	find dev .ci build-aux/dev $(folders) -type f \
		-exec awk '/^#!.*sh$$/ { print FILENAME } { nextfile }' {} + | \
		xargs shellcheck --external-sources --check-sourced src/tool/completion/jitsym

clang-format:
	clang-format --dry-run --Werror $(c_files)

# Guests with assembly are MIPS or RISC-V code.
mips_guests = tidy/examples/console/guest/% tidy/tests/support/guests/mips_%
riscv_guests = %/guest/runtime.c %/guests/runtime.c tidy/tests/support/guests/riscv_%

flags = -D_GNU_SOURCE
tidy/examples/hello.c: flags =
$(filter %aarch64.c,$(tidy_jobs)): flags += --target=aarch64-linux-gnu \
	-isystem /usr/aarch64-linux-gnu/include
tidy/examples/llvm.c: flags = -isystem $(shell llvm-config --includedir)
$(filter %.cc,$(tidy_jobs)): flags = -std=c++17
$(filter $(riscv_guests),$(tidy_jobs)): flags = --target=riscv64-linux-gnu -ffreestanding
$(filter $(mips_guests),$(tidy_jobs)): flags = --target=mips-linux-gnu -ffreestanding \
	-Iexamples/console/guest

# Even when it finds nothing, clang-tidy says how many warnings it has left out.
$(tidy_jobs): tidy/%:
	output=$$(clang-tidy --quiet $* -- $(flags) -Iinclude -Isrc -DSCRIPT_FOLDER='""' \
		-DJITSYM_WITH_LZMA -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STATES) 2>&1) || \
		{ printf '%s\n' "$$output"; exit 1; }

.PHONY: lint mypy flake8 shellcheck clang-format $(tidy_jobs)
