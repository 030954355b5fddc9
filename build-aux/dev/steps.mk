# The order of the steps of `./dev test`, whose commands are in steps.sh. One job server serves all
# steps and the makes inside them, so that one step's work fills the gaps in another's.

# The steps with the longest stretch of serial work come first.
usual = build guests asan clang lint tests abi
every = arm64-new arm64-old build guests hosts asan tsan fuzz distcheck musl shared-only static-only lint tests abi \
	newer-libdw cpython
steps = $(sort packages more-packages autoreconf arm64-root $(usual) $(every))

unknown = $(filter-out usual every $(steps),$(MAKECMDGOALS))
ifneq ($(unknown),)
$(error There is no step "$(unknown)". The steps are: $(steps))
endif

usual: packages autoreconf $(usual)
every: more-packages autoreconf $(every)

# ./dev has installed the linters already, so they can run while the other packages arrive.
more-packages guests: packages
build asan clang tsan distcheck musl shared-only static-only: packages autoreconf
tests abi fuzz hosts newer-libdw cpython: build
hosts musl arm64-root: more-packages
arm64-old arm64-new: arm64-root autoreconf
# The larger samples of `--all` take in guests for more architectures.
ifdef JITSYM_LARGE_SAMPLE
tests: more-packages
endif

$(steps):
	+@build-aux/dev/run-step $@

.PHONY: usual every $(steps)
