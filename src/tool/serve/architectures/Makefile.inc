architecture_sources = src/tool/serve/architectures/architecture.h
architecture_tests =
