#!/bin/sh
# musl-root.sh FOLDER: gives musl-gcc, which looks in no folder of the system, the headers and
# libraries that the unit tests need besides musl.
set -eu
host=$(gcc -print-multiarch)
mkdir -p "$1/include" "$1/lib"
for name in linux asm-generic "$host/asm" elfutils cmocka.h dwarf.h gelf.h libelf.h lzma.h lzma \
    zlib.h zconf.h; do
    ln -sfn "/usr/include/$name" "$1/include"
done
for name in libcmocka.so libcmocka.so.0 libgcc_s.so.1 libz.a libbz2.a liblzma.a libzstd.a; do
    ln -sfn "/usr/lib/$host/$name" "$1/lib"
done
# One test makes the library's allocations fail. As in a shared libdw, libdw's own must not.
for name in malloc calloc realloc strdup; do
    echo "$name unfailing_$name"
done >"$1/renamed"
for name in libdw.a libelf.a; do
    objcopy --redefine-syms="$1/renamed" "/usr/lib/$host/$name" "$1/lib/$name"
done
musl-gcc -D_GNU_SOURCE -shared -fPIC -o "$1/lib/libglibc_names.so" "$(dirname "$0")/glibc_names.c"
# They name glibc and its loader as libraries, for calls that musl has too. Empty ones will do.
for name in libc.so.6 ld-linux-x86-64.so.2; do
    musl-gcc -shared -o "$1/lib/$name" -x c /dev/null
done
