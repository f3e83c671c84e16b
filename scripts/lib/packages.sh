# shellcheck shell=sh
# Installs missing Debian or Ubuntu packages without leaving any service running.

# shellcheck disable=SC2034 # for the scripts that source this one
BUILD_PACKAGES="build-essential pkg-config libssl-dev openssl"
# shellcheck disable=SC2034
DOVECOT_PACKAGES="dovecot-imapd dovecot-lmtpd dovecot-sieve dovecot-managesieved"

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

# Runs in a subshell, so that its traps are its own.
need_packages() (
    missing=
    for package in "$@"; do
        is_installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || exit 0
    echo "Installing:$missing" >&2

    # A mail server that was here before is the owner's, and is left alone.
    had_dovecot=
    ! is_installed dovecot-core || had_dovecot=yes

    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        trap 'as_root rm -f $policy' EXIT
        trap 'exit 1' INT TERM
        printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
        as_root chmod +x $policy
    fi
    as_root apt-get update -qq
    # shellcheck disable=SC2086 # a list of words
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        --no-remove -o DPkg::Lock::Timeout=120 $missing >/dev/null

    [ -n "$had_dovecot" ] || as_root systemctl disable --now dovecot >/dev/null 2>&1 || true
)

# Another IMAP server cannot be installed beside Dovecot, and would bring a mail server of its own along. So
# only the libraries of the packages named are installed, and they themselves are unpacked into the directory.
unpack_server() (
    directory=$1
    shift
    [ ! -e "$directory/unpacked" ] || exit 0
    apt-cache show "$1" 2>/dev/null | grep -q '^Filename' || as_root apt-get update -qq
    # shellcheck disable=SC2046 # a list of words
    need_packages $(apt-cache depends "$@" | sed -n 's/^[ |]*Depends: \(lib\)/\1/p' | sort -u)
    mkdir -p "$directory"
    cd "$directory" || exit
    apt-get download -qq "$@"
    for archive in ./*.deb; do
        dpkg-deb --extract "$archive" .
        rm "$archive"
    done
    touch unpacked
)
