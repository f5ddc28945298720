#!/usr/bin/env bats
# How the scripts install Debian packages, with stand-ins for apt and sudo.

setup() {
    bats_require_minimum_version 1.5.0
    cd "$BATS_TEST_TMPDIR" || return
    printf '#!/bin/sh\nexit 1\n' >dpkg-query
    printf '#!/bin/sh\nexec "$@"\n' >sudo
    printf '#!/bin/sh\ncase "$*" in *install*) echo Unpacking; ! test -e broken ;; esac\n' >apt-get
    chmod +x dpkg-query sudo apt-get
    PATH=$PWD:$PATH
    # shellcheck source=scripts/lib/packages.sh
    source "$BATS_TEST_DIRNAME/../../scripts/lib/packages.sh"
}

@test "apt's output is shown only if it fails, and then with the command to run" {
    run -0 install_packages one two
    [[ $output == "Installing one two" ]]
    touch broken
    run -1 install_packages one two
    [[ $output == *Unpacking*"apt-get install one two" ]]
}
