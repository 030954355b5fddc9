#!/bin/sh
# join.sh FILE...: prints the one script that users source. Each file must follow those that it
# imports. They become the body of a function, since gdb runs every script in one namespace.
set -eu
cat <<'END'
"""libjitsym's helper for gdb. `jitsym gdb` loads it, and so does `source`."""


def jitsym_load_helper():
END
for file; do
    echo "    # ${file##*/}"
    sed -e '/^from \./d' -e 's/^./    &/' "$file"
    echo
done
cat <<'END'
    return install_helper()


if "jitsym_helper" not in globals():
    jitsym_helper = jitsym_load_helper()
END
