# The packages that ./dev needs, and how it installs them.
# The scripts that source this file each use only some of the lists.
# shellcheck disable=SC2034

# Each is a Debian package, and after the colon the program or header that shows it elsewhere.
for_build=(gcc:gcc make:make autoconf:autoconf automake:automake libtool:libtoolize
    libc6-dev:stdio.h libelf-dev:gelf.h libdw-dev:elfutils/libdw.h liblzma-dev:lzma.h
    zlib1g-dev:zlib.h)
for_demo=("${for_build[@]}" gcc-riscv64-linux-gnu:riscv64-linux-gnu-gcc gdb:gdb
    gdb-multiarch:gdb-multiarch linux-perf:perf)
for_lint=(clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck flake8:flake8
    mypy:mypy libcmocka-dev:cmocka.h libasmjit-dev:asmjit/x86.h g++:g++
    duktape-dev:duktape.h llvm-dev:llvm-config
    libc6-dev-arm64-cross:aarch64-linux-gnu-gcc)
for_fuzz=(clang:clang libclang-rt-dev:clang llvm:llvm-nm)
for_oracle=(qemu-user:qemu-riscv64 duktape-dev:duktape.h
    libc6-dev-riscv64-cross:riscv64-linux-gnu-gcc g++-riscv64-linux-gnu:riscv64-linux-gnu-g++)
for_test=("${for_demo[@]}" "${for_lint[@]}" "${for_fuzz[@]}" python3-pytest:pytest-3
    pkg-config:pkg-config elfutils:eu-elflint lldb-19:lldb-19 lld:ld.lld dwz:dwz
    strace:strace rustc:rustc nodejs:node erlang-base:erl llvm-runtime:lli bzip2:bzip2
    libunwind-19-dev:libunwind/libunwind.h util-linux:unshare mount:mount cmake:cmake meson:meson
    groff-base:groff abigail-tools:abidiff libbz2-dev:bzlib.h libzstd-dev:zstd.h
    "${for_oracle[@]}" xz-utils:xz
    gcc-mips-linux-gnu:mips-linux-gnu-gcc g++-mingw-w64-x86-64-win32:x86_64-w64-mingw32-g++)
if is_main_host; then for_test+=(gcc-powerpc64-linux-gnu:powerpc64-linux-gnu-gcc); fi
for_all=(libc6-i386:i686-linux-gnu-gcc
    gcc-i686-linux-gnu:i686-linux-gnu-gcc libc6-dev-i386-cross:i686-linux-gnu-gcc
    gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc
    gcc-arm-linux-gnueabihf:arm-linux-gnueabihf-gcc libc6-dev-armhf-cross:arm-linux-gnueabihf-gcc
    libc6-dev-ppc64-cross:powerpc64-linux-gnu-gcc musl-tools:musl-gcc
    gcc-sh4-linux-gnu:sh4-linux-gnu-gcc gcc-powerpc-linux-gnu:powerpc-linux-gnu-gcc
    libc6-dev-powerpc-cross:powerpc-linux-gnu-gcc libc6-dev-mips-cross:mips-linux-gnu-gcc
    gcc-mips64el-linux-gnuabi64:mips64el-linux-gnuabi64-gcc
    libc6-dev-mips64el-cross:mips64el-linux-gnuabi64-gcc
    g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ qemu-system-arm:qemu-system-aarch64
    mmdebstrap:mmdebstrap cpio:cpio)

is_debian() {
    grep -qsx 'ID=debian' /etc/os-release
}

debian_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

is_installed() {
    if is_debian; then
        [[ $(dpkg-query -W -f '${db:Status-Status}' "${1%%:*}" 2>/dev/null) == installed* ]]
    else
        command -v "${1#*:}" >/dev/null || [[ -e /usr/include/${1#*:} ]]
    fi
}

need() {
    local missing=() as_root=() item
    for item; do
        is_installed "$item" || missing+=("${item%%:*}")
    done
    ((${#missing[@]})) || return 0
    is_debian || fail "install what Debian packages as: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    echo "== installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}
