# What each step of `./dev test` does. steps.mk has their order, and run-step runs one.

# Reads the output of pytest and cmocka, and notes how many tests passed.
count_passed() {
    sed -En 's/^([0-9]+ failed, )?([0-9]+) passed[ ,].*/\2/p; s/^\[  PASSED  \] ([0-9]+) .*/\1/p' \
        >>"$passed_file"
}

# check BUILD TARGET. On the main host, a skipped test is a failure.
check() {
    local logs=("build/$1" -name '*.log' ! -name config.log ! -name test-suite.log) status=0
    find "${logs[@]}" -delete
    make_in "$1" "$2" VERBOSE=1 | grep --line-buffered -v '^  \(CC\|CXX\|GEN\)' || status=$?
    find "${logs[@]}" -exec cat {} + | count_passed
    ((status == 0)) || fail "tests failed"
    if is_main_host && ! grep -q '^# SKIP: *0$' "build/$1/test-suite.log"; then
        grep SKIPPED "build/$1/test-suite.log" || true
        fail "tests were skipped"
    fi
}

# run_pytest BUILD ARGUMENT... Here too a skipped test is a failure.
run_pytest() {
    local output status=0
    output=$(JITSYM_BUILD=$root/build/$1 MAKEFLAGS='' tests/support/run-pytest "${@:2}") || status=$?
    printf '%s\n' "$output"
    count_passed <<<"$output"
    ((status == 0)) || fail "tests failed or were skipped"
}

# check_sanitized BUILD SANITIZERS. A sanitizer's report needs lines but no variables, whose
# tracking would take much of the compiler's time.
check_sanitized() {
    configure "$1" --disable-shared --enable-amalgamation "${without_cxx[@]}" \
        CFLAGS="-g -fno-var-tracking -O1 -fsanitize=$2 -fno-sanitize-recover=all"
    check "$1" check-unit
}

# Debian 12 has elfutils 0.188. This unpacks that of its backports, and installs nothing.
unpack_newer_libdw() (
    local package options=(-qq -o Dir::Etc::SourceParts=- -o APT::Sandbox::User="$(id -un)")
    grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release && [[ ! -d $1/usr ]] || exit 0
    mkdir -p "$1/lists/partial"
    cd "$1"
    echo "deb $(debian_mirror) bookworm-backports main" >sources.list
    options+=(-o "Dir::Etc::SourceList=$1/sources.list" -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" -t bookworm-backports download libdw1 libelf1
    for package in ./*.deb; do dpkg-deb -x "$package" .; done
)

step_autoreconf() {
    make_configure_script
}

step_packages() {
    need "${for_test[@]}"
}

step_more_packages() {
    need "${for_all[@]}"
}

step_lint() {
    lint
}

# The tests would build these too, but several would stand idle until the first had finished.
step_guests() {
    mkdir -p build/default
    PATH=/usr/bin:$PATH PYTHONPATH=tests python3 -B -m support.real_guests
}

step_build() {
    build default
    make_in default check TESTS= >/dev/null
}

step_abi() {
    dump_abi >build/libjitsym.abi
    abidiff src/libjitsym.abi build/libjitsym.abi || fail "if this only adds to the ABI, run ./dev abi"
}

step_tests() {
    check default check
}

step_asan() {
    check_sanitized asan address,undefined
}

# Clang's warnings are the same at every level, and these fuzzers only replay a few inputs.
step_clang() {
    build_fuzzers clang -O0
}

step_fuzz() {
    fuzz 10
}

step_tsan() {
    check_sanitized tsan thread
}

step_musl() {
    local extra=$root/build/musl-root
    tests/unit/musl-root.sh "$extra"
    build musl --disable-shared CC=musl-gcc CPPFLAGS="-isystem $extra/include" \
        LDFLAGS="-L$extra/lib -Wl,-rpath,$extra/lib,--allow-shlib-undefined" \
        LIBS='-lz -lbz2 -llzma -lzstd -l:libgcc_s.so.1 -lglibc_names' "${without_cxx[@]}"
    check musl check-unit
}

step_newer_libdw() {
    local folder=$root/build/newer-libdw
    unpack_newer_libdw "$folder"
    LD_LIBRARY_PATH=$folder/usr/lib/$(gcc -dumpmachine) \
        run_pytest default tests/guest/test_newer_libdw.py tests/guest/test_toolchains.py
}

# Debian 12's Python is too old to describe its code to perf.
step_cpython() {
    local folder=$root/build/cpython
    if [[ ! ${JITSYM_CPYTHON-} && ! -x $folder/bin/python3 ]]; then
        command -v micromamba >/dev/null ||
            fail "set JITSYM_CPYTHON to a Python 3.13 or later, or install micromamba to fetch one"
        micromamba create -q -y -p "$folder" -c conda-forge python=3.13
    fi
    JITSYM_CPYTHON=${JITSYM_CPYTHON:-$folder/bin/python3} run_pytest default gdb-tests/test_cpython.py
}

step_hosts() {
    run_pytest default gdb-tests/test_hosts.py
}

step_arm64_root() {
    unpack_arm64_root
}

step_arm64_old() {
    test_on_arm64 old
}

step_arm64_new() {
    test_on_arm64 new
}

# The unit tests are enough to show that the tarball is whole.
step_distcheck() {
    configure dist
    # shellcheck disable=SC2016
    make_in dist distcheck TESTS='$(unit_tests)' DISTCHECK_CONFIGURE_FLAGS=-q
}

# The next two test the build system, so they spare the compiler its optimising.
step_shared_only() {
    build shared-only --disable-static CFLAGS=-g CXXFLAGS=-g
    run_pytest shared-only tests/install/test_install.py -k 'hello_in_gdb or installed_command'
}

step_static_only() {
    build static-only --disable-shared CFLAGS=-g CXXFLAGS=-g
    run_pytest static-only tests/install/test_install.py -k 'consumers and static'
}
