AC_PREREQ([2.69])
AC_INIT([libjitsym], [0.3.0])
AC_CONFIG_SRCDIR([include/jitsym.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX dnl only for examples, and may be missing
AM_PROG_AR
LT_INIT
AC_CANONICAL_HOST

AS_CASE([$host_os], [linux*], [],
    [AC_MSG_ERROR([libjitsym is for Linux; elsewhere, include/jitsym.h alone gives stubs])])
AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64])
dnl Whether the example emulators can make code for this host.
AM_CONDITIONAL([HAVE_BACK_END], [test "$host_cpu" = x86_64 || test "$host_cpu" = aarch64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([amalgamation],
    [AS_HELP_STRING([--enable-amalgamation], [build the library from its one-file form])])
AM_CONDITIONAL([FROM_AMALGAMATION], [test "$enable_amalgamation" = yes])

AC_CHECK_HEADERS([stdatomic.h], [],
    [AC_MSG_ERROR([the compiler lacks C11's atomics])])
AC_CHECK_HEADERS([linux/futex.h linux/magic.h linux/perf_event.h], [],
    [AC_MSG_ERROR([the kernel's headers are missing: install linux-libc-dev or linux-headers])])
AC_SEARCH_LIBS([pthread_atfork], [pthread])
AC_SEARCH_LIBS([pthread_key_create], [pthread])
AC_SEARCH_LIBS([dlsym], [dl])
AC_CHECK_FUNCS([iconv_open process_vm_readv secure_getenv posix_spawn_file_actions_addchdir_np], [],
    [AC_MSG_ERROR([the C library lacks $ac_func: glibc 2.29 or musl 1.1.24 has all that is needed])])

dnl Linkers before binutils 2.35 can only export every symbol.
AC_CACHE_CHECK([whether the linker exports single symbols], [jitsym_cv_export_symbol], [
    saved_LDFLAGS=$LDFLAGS
    LDFLAGS="$LDFLAGS -Wl,--export-dynamic-symbol=main"
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [jitsym_cv_export_symbol=yes], [jitsym_cv_export_symbol=no])
    LDFLAGS=$saved_LDFLAGS])
AC_SUBST([EXPORT_FLAGS], [-Wl,--export-dynamic])
AS_IF([test "$jitsym_cv_export_symbol" = yes], [
    EXPORT_FLAGS=-Wl
    for symbol in __jit_debug_descriptor __jit_debug_register_code jitsym_gdb_link; do
        EXPORT_FLAGS=$EXPORT_FLAGS,--export-dynamic-symbol=$symbol
    done])

AC_ARG_WITH([libdw], [AS_HELP_STRING([--without-libdw], [read no ELF guests, and need no library])])
AS_IF([test "$with_libdw" != no], [
    AC_CHECK_HEADER([elfutils/libdw.h], [],
        [AC_MSG_ERROR([libdw's headers are missing: install libdw-dev, or pass --without-libdw])])
    AC_CHECK_LIB([dw], [dwarf_get_units], [AC_SUBST([LIBDW_LIBS], ["-ldw -lelf -lz"])],
        [AC_MSG_ERROR([libdw 0.173 or later is missing: install it, or pass --without-libdw])],
        [-lelf])
    AC_CHECK_HEADER([zlib.h], [],
        [AC_MSG_ERROR([zlib's header is missing: install zlib1g-dev, or pass --without-libdw])])
    AC_DEFINE([JITSYM_WITH_LIBDW])
    AC_SUBST([PC_REQUIRES], ["libdw libelf zlib"])])
AM_CONDITIONAL([HAVE_LIBDW], [test "$with_libdw" != no])

AC_ARG_WITH([lzma],
    [AS_HELP_STRING([--without-lzma], [read no MiniDebugInfo, even if liblzma is there])])
AS_IF([test "$with_lzma" != no && test "$with_libdw" != no], [
    AC_CHECK_HEADER([lzma.h], [AC_CHECK_LIB([lzma], [lzma_stream_decoder], [have_lzma=yes])])
    AS_IF([test "$have_lzma" = yes], [
        AC_DEFINE([JITSYM_WITH_LZMA])
        LIBDW_LIBS="$LIBDW_LIBS -llzma"
        PC_REQUIRES="$PC_REQUIRES liblzma"],
        [test "$with_lzma" = yes], [AC_MSG_ERROR([liblzma is missing: install liblzma-dev])],
        [AC_MSG_NOTICE([no liblzma: guests' MiniDebugInfo is not read])])])

dnl What only the examples' guest and the tests need.
AC_ARG_VAR([RISCV_CC], [C compiler for rvjit's guests])
AC_CHECK_PROGS([RISCV_CC], [riscv64-linux-gnu-gcc])
AM_CONDITIONAL([HAVE_RISCV_CC], [test -n "$RISCV_CC"])
AS_IF([test -z "$RISCV_CC"],
    [AC_MSG_NOTICE([no riscv64-linux-gnu-gcc: rvjit's guest is not built, and its tests skip])])
AC_ARG_VAR([MIPS_CC], [C compiler for the console's game])
AC_CHECK_PROGS([MIPS_CC], [mips-linux-gnu-gcc])
AM_CONDITIONAL([HAVE_MIPS_CC], [test -n "$MIPS_CC"])
AS_IF([test -z "$MIPS_CC"],
    [AC_MSG_NOTICE([no mips-linux-gnu-gcc: the console's game is not built, and its tests skip])])

AC_CACHE_CHECK([for a C++17 compiler], [jitsym_cv_cxx], [
    AC_LANG_PUSH([C++])
    saved_CXXFLAGS=$CXXFLAGS
    CXXFLAGS="-std=c++17 $CXXFLAGS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string_view>]])],
        [jitsym_cv_cxx=yes], [jitsym_cv_cxx=no])
    CXXFLAGS=$saved_CXXFLAGS
    AC_LANG_POP([C++])])
AM_CONDITIONAL([HAVE_X86_64_CXX], [test "$jitsym_cv_cxx" = yes && test "$host_cpu" = x86_64])

dnl AsmJit renames its calls now and then, and an example must not break the build.
AC_CACHE_CHECK([for AsmJit], [jitsym_cv_asmjit], [
    AC_LANG_PUSH([C++])
    saved_LIBS=$LIBS
    LIBS="-lasmjit $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <asmjit/x86.h>]],
        [[asmjit::CodeHolder code; asmjit::x86::Assembler out(&code);
          out.newLabel(); code.codeSize();]])],
        [jitsym_cv_asmjit=yes], [jitsym_cv_asmjit=no])
    LIBS=$saved_LIBS
    AC_LANG_POP([C++])])
AM_CONDITIONAL([HAVE_ASMJIT], [test "$jitsym_cv_asmjit" = yes && test "$host_cpu" = x86_64])

AC_ARG_VAR([LLVM_CONFIG], [llvm-config, for the example on LLVM])
AC_CHECK_PROGS([LLVM_CONFIG], [llvm-config])
AS_IF([test -n "$LLVM_CONFIG" && test "$host_cpu" = x86_64], [
    AC_SUBST([LLVM_CPPFLAGS], ["-isystem $($LLVM_CONFIG --includedir)"])
    AC_SUBST([LLVM_LIBS], ["-L$($LLVM_CONFIG --libdir) $($LLVM_CONFIG --libs)"])
    AC_CACHE_CHECK([for LLVM's C API], [jitsym_cv_llvm], [
        saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
        CPPFLAGS="$LLVM_CPPFLAGS $CPPFLAGS" LIBS="$LLVM_LIBS $LIBS"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <llvm-c/LLJIT.h>]],
            [[LLVMOrcExecutorAddress address; LLVMOrcLLJITLookup(0, &address, "");]])],
            [jitsym_cv_llvm=yes], [jitsym_cv_llvm=no])
        CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS])])
AM_CONDITIONAL([HAVE_LLVM], [test "$jitsym_cv_llvm" = yes])

AC_CHECK_FUNC([backtrace])
AM_CONDITIONAL([HAVE_BACKTRACE], [test "$ac_cv_func_backtrace" = yes])

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes],
    [AC_MSG_NOTICE([no cmocka: the unit tests skip])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes && test "$with_libdw" != no])

AC_CONFIG_FILES([Makefile libjitsym.pc])
AC_CONFIG_LINKS([src/python/jitsym-gdb.py:src/python/jitsym-gdb.py
                 src/python/jitsym-debug.py:src/python/jitsym-debug.py])
AC_OUTPUT
