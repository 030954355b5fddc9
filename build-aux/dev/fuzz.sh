# Building, seeding and running the fuzzers.

# build_fuzzers NAME OPTIMISATION. It also replays the inputs that once showed a fault.
build_fuzzers() {
    build "$1" --disable-shared --enable-amalgamation CC=clang "${without_cxx[@]}" \
        CFLAGS="-g $2 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
    make_in "$1" fuzzers >/dev/null
    "build/$1/tests/fuzz/jitdump" tests/fuzz/*.dump >"build/$1/fuzz.out" 2>&1 ||
        fail "an input that a fuzzer once found fails again; see build/$1/fuzz.out"
}

seed_guest_fuzzer() {
    local flags number=0
    for flags in 'gcc -static -gdwarf-5' 'gcc -static -gdwarf-4' 'gcc -static -gz' \
        'clang -static -gdwarf-5 -ffunction-sections -Wl,--gc-sections,-Ttext=0' 'gcc -shared -fPIC'; do
        $flags -g -O2 -nostdlib -Wl,-e,entry,-z,noseparate-code,-z,norelro -o "corpus/guest/$((++number))" \
            "$root/tests/support/guests/portable.c"
    done
    llvm-objcopy --strip-sections "corpus/guest/$number" corpus/guest/no-sections
}

seed_object_fuzzer() {
    local flags number=0
    for flags in 'gcc -gdwarf-5' 'gcc -gdwarf-2 -fno-asynchronous-unwind-tables' 'clang -gdwarf-5'; do
        $flags -O2 -c -o seed.o "$root/tests/support/guests/compiled.c"
        objcopy --change-section-vma .text=0x10000 seed.o "corpus/object/$((++number))"
    done
    cp corpus/guest/1 corpus/object/linked
}

seed_symbols_fuzzer() {
    local linker
    nm -S corpus/guest/1 >corpus/symbols/nm
    for linker in bfd lld; do
        gcc -static -nostdlib -ffunction-sections -fuse-ld="$linker" -o seed \
            -Wl,-e,entry,-Map=corpus/symbols/"$linker" "$root/tests/support/guests/portable.c"
    done
    cp "$root"/tests/guest/samples/* corpus/symbols/
}

# It works in the fuzzers' folder, and needs build/default.
seed_fuzzers() {
    local made=$root/build/default/examples
    mkdir -p corpus/{cfi,guest,jitdump,object,packets,perf_data,runtime,symbols,variable}
    seed_guest_fuzzer
    seed_object_fuzzer
    gcc -O2 -c -o seed.o "$root/tests/support/guests/portable.c"
    objcopy -O binary -j .eh_frame seed.o corpus/cfi/seed
    JITSYM=jitdump,max-size=8K,dir=corpus/jitdump \
        "$made/rvjit/rvjit" "$made/rvjit/guest/workload" >/dev/null 2>&1
    cp corpus/jitdump/*.dump corpus/runtime/
    printf '%s\n' '1000 40 JS:*a.b c.js:1:1' '0x1010 8 py::f:g' '1030 20 void a.b(int)' >corpus/runtime/map
    timeout 60 perf record -q -k 1 -e cpu-clock:u -c 100000 --call-graph dwarf,64 -B -N \
        -o corpus/perf_data/seed true
    seed_symbols_fuzzer
    # shellcheck disable=SC2016
    printf '%s\n' '+$?#3f-' 'qSupported:multiprocess+' 'vCont;r1,2:p1.1;C0b' 'vRun;;61' m1,2 \
        'Z0,1,4;X3,220127' 'X1,1:}]' P1=00 'qXfer:features:read:target.xml:0,ff' \
        QSetWorkingDir:2f 'QPassSignals:e;f' qGetTLSAddr:p1.1,0,1 >corpus/packets/seed
    echo 'gdb,no-merge,dir=a,max-size=10M' >corpus/variable/seed
}

# fuzz SECONDS. Each fuzzer runs, whatever the ones before it have found.
fuzz() (
    local corpus name status=0
    build_fuzzers fuzz -O1
    cd build/fuzz || exit
    seed_fuzzers
    for corpus in corpus/*; do
        name=${corpus#*/}
        echo "== fuzzing $name for $1 s"
        if ! "tests/fuzz/$name" -max_total_time="$1" -max_len=16384 -timeout=20 "$corpus" \
            >"$name.out" 2>&1; then
            echo "dev: the fuzzer has found something; see build/fuzz/$name.out" >&2
            status=1
        fi
    done
    exit "$status"
)
