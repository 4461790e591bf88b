#!/bin/sh
# Usage: system_packages.sh [venv] [pango] [cjk-font] [poppler] [chromium]
# Installs those that are missing, through apt or Homebrew, where that needs no password. Otherwise it prints
# the command and still succeeds, since an HTML report needs neither Pango nor the tools that the tests use.
set -eu

python=${PYTHON:-.venv/bin/python}

has() {
    command -v "$1" >/dev/null 2>&1
}

has_pango() {
    if [ "$(uname)" = Darwin ]; then
        [ -e "$(brew --prefix 2>/dev/null)/lib/libpango-1.0.dylib" ]
    else
        "$python" -c 'import ctypes, sys; [ctypes.CDLL(name) for name in sys.argv[1:]]' \
            libpango-1.0.so.0 libpangoft2-1.0.so.0 libharfbuzz-subset.so.0 2>/dev/null
    fi
}

is_present() {
    case $1 in
        venv) "$python" -c 'import ensurepip' 2>/dev/null ;;
        pango) has_pango ;;
        # macOS comes with Chinese and Korean fonts.
        cjk-font) [ "$(uname)" = Darwin ] || fc-list 2>/dev/null | grep -q 'WenQuanYi Micro Hei' ;;
        poppler) has pdftotext ;;
        chromium) has chromium || has chromium-browser || has google-chrome ;;
    esac
}

packages_for() {
    case $manager:$1 in
        apt-get:venv) "$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])' ;;
        apt-get:pango) echo libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 ;;
        apt-get:cjk-font) echo fonts-wqy-microhei ;;
        dnf:cjk-font) echo wqy-microhei-fonts ;;
        pacman:cjk-font) echo wqy-microhei ;;
        apt-get:poppler | dnf:poppler) echo poppler-utils ;;
        *) echo "$1" ;;
    esac
}

manager=unknown
if [ "$(uname)" = Darwin ]; then
    manager=brew
else
    for candidate in apt-get dnf pacman; do
        if has "$candidate"; then
            manager=$candidate
            break
        fi
    done
fi

missing=
for need in "$@"; do
    is_present "$need" || missing="$missing $(packages_for "$need")"
done
[ -n "$missing" ] || exit 0

sudo="sudo "
[ "$(id -u)" != 0 ] || sudo=

# shellcheck disable=SC2086 # $sudo and $missing are meant to split into words
install_missing() {
    if [ $manager = brew ] && has brew; then
        brew install $missing
    elif [ $manager = apt-get ] && { [ -z "$sudo" ] || sudo -n true 2>/dev/null; }; then
        echo "Installing system packages:$missing"
        # One unreachable source fails the update, though the others may hold all that is needed.
        $sudo apt-get update -qq || true
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
    else
        return 1
    fi
}

if ! install_missing; then
    case $manager in
        apt-get) fix="${sudo}apt-get update && ${sudo}apt-get install -y$missing" ;;
        brew) fix="brew install$missing" ;;
        dnf) fix="${sudo}dnf install$missing" ;;
        pacman) fix="${sudo}pacman -S$missing" ;;
        *) fix="install them with this system's package manager" ;;
    esac
    echo "warning: these system packages are missing:$missing" >&2
    echo "  fix: $fix" >&2
fi
