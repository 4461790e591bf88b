#!/bin/sh
# Usage: check_exports.sh [CONFIG...]
# Has other people's programs judge the exports: veraPDF, LibreOffice, pdfLaTeX and actionlint.
# With no config, it checks every one in configs/ and three with awkward labels. The files stay in $OUT.
set -eu

bin=.venv/bin
out=${OUT:-reports/check-exports}

missing=
for program in verapdf actionlint soffice pdflatex; do
    command -v $program >/dev/null || missing="$missing $program"
done
if [ -n "$missing" ]; then
    cat >&2 <<END
error: these programs are not on the PATH:$missing
  fix: sudo apt-get install libreoffice-writer texlive-latex-recommended
       micromamba create -p DIR -c conda-forge verapdf actionlint, and add DIR/bin to the PATH
END
    exit 2
fi

mkdir -p "$out"
out=$(cd "$out" && pwd)
failures=0

# check NAME LOG COMMAND...
check() {
    name=$1 log=$2
    shift 2
    if "$@" >"$log" 2>&1; then
        echo "ok      $name"
    else
        echo "FAILED  $name: see $log"
        failures=$((failures + 1))
    fi
}

writes() {
    formats=html,pdf,md,summary,docx,figures,tables,prometheus
    grep -q '^report: nightly' "$1" || formats=$formats,junit,model-card,cases
    # 1 is a report whose requirements are not met.
    $bin/reportgen run "$1" --out "$2" --format $formats || [ $? = 1 ]
}

passes_verapdf() {
    # It checks each standard that the file claims.
    verdicts=$(verapdf --format text --verbose "$1") || true
    echo "$verdicts"
    [ "$(echo "$verdicts" | grep -cE '^PASS .* (3a|ua1)$')" = 2 ]
}

opens_in_libreoffice() {
    # Its own profile lets it run beside an open LibreOffice. It exits with 0 even when it fails.
    soffice "-env:UserInstallation=file://$profile" --headless --convert-to pdf --outdir "$1/word" \
        "$1/report/report.docx" && [ -s "$1/word/report.pdf" ]
}

compiles_and_fits() (
    cd "$1/report/tables" &&
        pdflatex -interaction=nonstopmode -halt-on-error -no-shell-escape -output-directory "$1" all-tables.tex &&
        ! grep -E 'Overfull \\[hv]box|Float too large|Missing character' "$1/all-tables.log"
)

profile=$(mktemp -d)
trap 'rm -rf "$profile"' EXIT

if [ $# = 0 ]; then
    $bin/python -m tests.support.nasty "$out/nasty"
    set -- configs/*.yaml "$out"/nasty/*.yaml
fi
for config in "$@"; do
    folder=$out/$(basename "$(dirname "$config")")-$(basename "$config" .yaml)
    rm -rf "$folder"
    mkdir "$folder"
    echo "$config"
    check "reportgen writes every format" "$folder/reportgen.log" writes "$config" "$folder/report"
    check "veraPDF passes PDF/A-3a and PDF/UA-1" "$folder/verapdf.log" passes_verapdf "$folder/report/report.pdf"
    check "LibreOffice opens the Word file" "$folder/soffice.log" opens_in_libreoffice "$folder"
    check "pdfLaTeX sets the tables within the page" "$folder/pdflatex.log" compiles_and_fits "$folder"
done
echo examples/*.yml
check "actionlint accepts the workflows" "$out/actionlint.log" actionlint examples/*.yml
[ $failures = 0 ]
