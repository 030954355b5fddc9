# The steps `arm64-*`, which run tests on real AArch64 kernels, in emulated machines without a network.
# qemu-user would be quicker, but it has neither ptrace nor perf.

arm64_root=$root/build/arm64-root

arm64_packages=(linux-image-arm64/bookworm linux-image-arm64-16k busybox-static dash coreutils
    util-linux strace python3-pytest linux-perf gdb gdb-multiarch qemu-user nodejs g++ libunwind-19
    libdw-dev liblzma-dev libbz2-dev libzstd-dev libcmocka-dev g++-riscv64-linux-gnu
    gcc-mips-linux-gnu)

# Unpacks Debian 12 for arm64, and the kernel with 16 KB pages from its backports. None of it runs here.
unpack_arm64_root() {
    local mirror link
    [[ $(cat "$arm64_root/packages" 2>/dev/null) != "${arm64_packages[*]}" ]] || return 0
    rm -rf "$arm64_root"
    mkdir -p "$arm64_root"
    mirror=$(debian_mirror)
    mmdebstrap --quiet --variant=extract --arch=arm64 --include="${arm64_packages[*]}" bookworm \
        "$arm64_root" "deb $mirror bookworm main" "deb $mirror bookworm-backports main"
    # The cross linker would follow an absolute link out of the folder.
    find "$arm64_root/usr/lib/aarch64-linux-gnu" -maxdepth 1 -lname '/lib/*' | while read -r link; do
        ln -sf "../../..$(readlink "$link")" "$link"
    done
    # The packages' own scripts would have made these.
    ln -s gcc "$arm64_root/usr/bin/cc"
    mkdir -p "$arm64_root"/{proc,sys,dev,tmp,run,root} "$arm64_root$root"
    echo "${arm64_packages[*]}" >"$arm64_root/packages"
}

# build_for_arm64 MACHINE. The programs for the new one sign their return addresses.
build_for_arm64() {
    local flags=--sysroot=$arm64_root
    [[ $1 == old ]] || flags+=' -mbranch-protection=standard'
    build "arm64-$1" --host=aarch64-linux-gnu --with-sysroot="$arm64_root" \
        CC="aarch64-linux-gnu-gcc $flags" CXX="aarch64-linux-gnu-g++ $flags"
    make_in "arm64-$1" check TESTS= >/dev/null
}

# pack_arm64_starter KERNEL-VERSION: prints an initial file system that can mount our folders.
pack_arm64_starter() (
    cd "$(mktemp -d)"
    trap 'rm -rf "$PWD"' EXIT
    cp "$arm64_root/bin/busybox" .
    cp "$root/build-aux/dev/arm64-init" init
    mkdir -p "lib/modules/$1"
    find "$arm64_root"{,/usr}/lib/modules/"$1" -regextype egrep \
        -regex '.*/(9p|9pnet|9pnet_virtio|netfs|fscache|virtio_mmio)\.ko(\.xz)?' \
        -exec cp {} "lib/modules/$1" ';' 2>/dev/null || true # each kernel has only one of the folders
    find . | cpio -o -H newc --quiet
)

# boot_arm64 MACHINE SCRIPT: runs the script in the top folder, which it sees at the same path.
# Only its own build is writable. The machine `old` has 4 KB pages and a processor of 2015. The machine
# `new` has 16 KB pages, pointer authentication and BTI.
boot_arm64() {
    local build=$root/build/arm64-$1 kernel cpu starter=$2.cpio shared=local,security_model=none,multidevs=remap
    if [[ $1 == old ]]; then
        kernel=("$arm64_root"/boot/vmlinuz-*-arm64) cpu=cortex-a72
    else
        # With both SVE and counters, perf 6.1 asks for a register that its clock cannot sample.
        kernel=("$arm64_root"/boot/vmlinuz-*-16k) cpu=max,pauth-impdef=on,sve128=on,sme=off,pmu=off
    fi
    pack_arm64_starter "${kernel[0]##*/vmlinuz-}" >"$starter"
    rm -f "$2.status"
    timeout --foreground 3600 qemu-system-aarch64 -M virt -cpu "$cpu" -m 3072 -nic none -nographic \
        -no-reboot -kernel "${kernel[0]}" -initrd "$starter" \
        -append "console=ttyAMA0 loglevel=1 panic=-1 mitigations=off -- \"$root\" \"$build\" \"$2\"" \
        -fsdev "$shared,id=system,readonly=on,path=$arm64_root" \
        -fsdev "$shared,id=source,readonly=on,path=$root" \
        -fsdev "$shared,id=build,path=$build" \
        -device virtio-9p-device,fsdev=system,mount_tag=system \
        -device virtio-9p-device,fsdev=source,mount_tag=source \
        -device virtio-9p-device,fsdev=build,mount_tag=build </dev/null | sed -u 's/\r$//'
    [[ $(<"$2.status") == 0 ]]
}

# test_on_arm64 MACHINE: runs the tests that the machine's list names.
test_on_arm64() {
    local build=$root/build/arm64-$1 output=$root/build/arm64-$1/tests.log
    build_for_arm64 "$1"
    # Compiling these would take the machine minutes.
    JITSYM_BUILD=$build PATH=/usr/bin:$PATH PYTHONPATH=tests python3 -B -c \
        'from support.real_guests import callers; callers(1)'
    cat >"$build/tests.sh" <<END
set -e
for program in \$(grep '_test$' build-aux/dev/arm64-$1.tests); do
    (cd /tmp && timeout 300 "\$JITSYM_BUILD/\$program")
done
grep '^[^#].*\.py' build-aux/dev/arm64-$1.tests | tr '\\n' '\\0' |
    JITSYM_SLOWNESS=5 xargs -0 tests/support/run-pytest --color=no --durations=20
END
    boot_arm64 "$1" "$build/tests.sh" | tee "$output"
    count_passed <"$output"
}
