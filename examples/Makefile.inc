# The examples

EXTRA_DIST += examples/flamegraph.py

noinst_PROGRAMS = examples/observer
if HAVE_BACK_END
noinst_PROGRAMS += examples/hello
endif

examples_hello_LDADD = libinternal.la
examples_observer_LDADD = libinternal.la

if HAVE_X86_64_CXX
noinst_PROGRAMS += examples/calc
endif
examples_calc_SOURCES = examples/calc.cc
examples_calc_CXXFLAGS = -std=c++17 -Wall -Wextra $(WERROR)
examples_calc_LDADD = libinternal.la

if HAVE_ASMJIT
noinst_PROGRAMS += examples/asmjit
endif
examples_asmjit_SOURCES = examples/asmjit.cc
examples_asmjit_CXXFLAGS = -std=c++17 -Wall -Wextra $(WERROR)
examples_asmjit_LDADD = libinternal.la -lasmjit

if HAVE_LLVM
noinst_PROGRAMS += examples/llvm
endif
examples_llvm_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS)
examples_llvm_LDADD = libinternal.la $(LLVM_LIBS)

include examples/rvjit/Makefile.inc
include examples/console/Makefile.inc
