#!/bin/sh
echo "SKIPPED the unit tests: cmocka is not installed"
exit 77
