#!/bin/sh
# Makes .venv with $PYTHON, or else with the first Python on the PATH that is new enough.
set -eu

new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

python=${PYTHON:-python3}
if [ -z "${PYTHON:-}" ]; then
    for candidate in python3 python3.13 python3.12 python3.11 python; do
        if new_enough "$candidate"; then
            python=$candidate
            break
        fi
    done
fi

if ! new_enough "$python"; then
    found=$("$python" --version 2>&1) || found="not installed"
    echo "error: reportgen needs Python 3.11 or newer, and $python is $found" >&2
    echo "  fix: install a newer Python and name it, as in: make report PYTHON=python3.12" >&2
    exit 1
fi

PYTHON=$python sh "$(dirname "$0")/system_packages.sh" venv
"$python" -m venv .venv
