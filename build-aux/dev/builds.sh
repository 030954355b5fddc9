# The builds of ./dev, each in a folder of its own under build/. The top folder must be the current.

root=$PWD
export DEBUGINFOD_URLS=''
# One job more than there are cores keeps them busy while a test waits. Under make, all builds share
# the job server that is already in MAKEFLAGS.
export MAKEFLAGS=${MAKEFLAGS:--j$(($(nproc) + 1))}
# Libtool starts a shell for each file, and takes bash unless told. Debian's sh is twice as quick.
export CONFIG_SHELL=/bin/sh

without_cxx=(jitsym_cv_asmjit=no jitsym_cv_llvm=no jitsym_cv_cxx=no)

# Some of the tests' small JITs make code only for x86-64, and Debian has some tools only there.
is_main_host() {
    [[ $(uname -m) == x86_64 ]]
}

fail() {
    echo "dev: $*" >&2
    exit 1
}

make_configure_script() {
    mkdir -p build
    [[ ! -e config.status ]] || fail "the source tree is configured; run 'make distclean' first"
    # A script that is there may be out of date, and builds that run at once must not all remake it.
    autoreconf -i >build/autoreconf.log 2>&1 || fail "autoreconf failed; see build/autoreconf.log"
}

# configure NAME [ARGUMENT...]. It runs each time, since new tools may have arrived.
configure() {
    mkdir -p "build/$1"
    (cd "build/$1" && "$root/configure" -q --enable-werror "${@:2}")
}

make_in() {
    make -s -C "build/$1" "${@:2}"
}

# build NAME [CONFIGURE-ARGUMENT...]
build() {
    echo "== building build/$1"
    configure "$@"
    make_in "$1" all >/dev/null
}

lint() {
    make -s -k --output-sync -f build-aux/dev/lint.mk
}

dump_abi() {
    abidw --headers-dir include --drop-private-types --exported-interfaces-only --no-corpus-path \
        --no-comp-dir-path --no-show-locs --short-locs --type-id-style hash \
        build/default/.libs/libjitsym.so
}
