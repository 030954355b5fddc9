#!/bin/sh
echo "SKIPPED the unit tests: they need cmocka and libdw"
exit 77
