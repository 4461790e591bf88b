#!/bin/sh
# Proves that a built wheel gives a working `reportgen demo` away from the checkout.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python=${PYTHON:-python3}
"$python" -m venv "$scratch/tools"
"$scratch/tools/bin/python" -m pip install --quiet --disable-pip-version-check --constraint requirements-dev.txt build
# `build` makes the wheel from the sdist, so this checks both.
"$scratch/tools/bin/python" -m build --outdir "$scratch/dist" . >"$scratch/build.log" 2>&1 || {
    cat "$scratch/build.log" >&2
    exit 1
}
"$python" -m venv "$scratch/venv"
# The pins are only constraints here, so a library that the wheel fails to declare is missed.
"$scratch/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
    --constraint requirements.txt "$scratch"/dist/*.whl

cd "$scratch"
venv/bin/reportgen demo demo
for file in report.html report.pdf results.json; do
    if [ ! -s "demo/reports/screening/$file" ]; then
        echo "error: the wheel's demo wrote no $file" >&2
        exit 1
    fi
done
echo "The wheel's demo wrote its report."
