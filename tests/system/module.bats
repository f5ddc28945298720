#!/usr/bin/env bats
# The modulefiles, under real Lmod and under real Tcl Modules (TAUT_TCL_MODULES, its modulecmd.tcl).
# shellcheck disable=SC2016 # scripts are expanded by the shell that has `module`

load helpers

# with_modules SCRIPT [NAME=VALUE]...: in a shell that has the module system which INIT starts.
with_modules() {
    as_user PATH=/usr/bin:/bin "${@:2}" setsid --wait bash --norc "-${SHELL_FLAGS-}c" "$INIT && $1"
}

loading_is_undone_by_unloading() {
    run -0 --separate-stderr with_modules 'module load taut && command -v taut && echo "$TAUT_ROOT" &&
        echo "${LD_PRELOAD-}${LD_LIBRARY_PATH-}$(command -v tau_exec)." && module unload taut &&
        echo "$PATH ${TAUT_ROOT-}${TAUT_TEMPLATE_PATH-}${PKG_CONFIG_PATH-}${MANPATH#:}."'
    [[ $output == "$PREFIX/bin/taut"$'\n'"$PREFIX"$'\n.\n/usr/bin:/bin .' ]]
}

taut_tau_brings_taut_and_leaves_with_it() {
    run -0 --separate-stderr with_modules 'module load taut-tau && command -v taut tau_exec &&
        module unload taut-tau && echo "$PATH${PYTHONPATH-}" &&
        module load taut taut-tau && module unload taut-tau && echo "$PATH"'
    [[ ${lines[0]} == "$PREFIX/bin/taut" && ${lines[1]} == "$PREFIX/libexec/taut/tau/tau_exec" ]]
    [[ ${lines[2]} == /usr/bin:/bin && ${lines[3]} == "$PREFIX/bin:/usr/bin:/bin" ]]
}

modules_describe_themselves() {
    local version

    version=$(as_user taut --version)
    run -0 with_modules 'module whatis taut; module help taut; module help taut-tau'
    [[ $output == *"Version: ${version#taut }"*"srun --tau"*tau_exec* ]]
    run -0 with_modules 'module --terse avail 2>&1 | grep "^taut.*/."'
    [[ $(sort <<<"$output") == "$(printf '%s\n' {taut,taut-tau}/"${version#taut }" | sort)" ]]
}

man_finds_our_pages_and_the_systems() {
    run -0 --separate-stderr with_modules 'module load taut && man -w taut && manpath'
    [[ ${lines[0]} == "$PREFIX/share/man/man1/taut.1" && ${lines[1]} == *:/usr/share/man* ]]
}

an_interactive_bash_gets_completion() {
    SHELL_FLAGS=i run -0 --separate-stderr with_modules 'module load taut && complete -p taut'
    [[ $output == "complete "*" taut" ]]
}

a_link_finds_the_installation_and_a_copy_says_why_not() {
    as_user mkdir -p {links,copies}/taut
    as_user ln -s "$PREFIX"/share/taut/modulefiles/taut/* links/taut/
    as_user cp "$PREFIX"/share/taut/modulefiles/taut/* copies/taut/
    run -0 with_modules 'module load taut && echo "$TAUT_ROOT"' MODULEPATH="$WORK/links"
    [[ $output == "$PREFIX" ]]
    run -1 with_modules 'module load taut' MODULEPATH="$WORK/copies"
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"link to it instead of copying it"* ]]
}

a_template_path_is_kept_and_searched() {
    as_user mkdir group
    as_user tee group/ours.yaml <<<'env: {FROM: group}'
    run -0 --separate-stderr with_modules 'module load taut && srun --tau=ours printenv FROM' \
        TAUT_TEMPLATE_PATH="$WORK/group" PATH="$CLUSTER_PATH"
    [[ $output == group ]]
}

keeps_every_promise() {
    loading_is_undone_by_unloading
    taut_tau_brings_taut_and_leaves_with_it
    modules_describe_themselves
    man_finds_our_pages_and_the_systems
    an_interactive_bash_gets_completion
    a_link_finds_the_installation_and_a_copy_says_why_not
    a_template_path_is_kept_and_searched
}

@test "the modules work under Lmod" {
    INIT='source /usr/share/lmod/lmod/init/bash' keeps_every_promise
}

@test "the modules work under Tcl Modules" {
    [[ ${TAUT_TCL_MODULES-} ]] || skip "TAUT_TCL_MODULES is not set"
    INIT="module() { eval \"\$(tclsh8.6 '$TAUT_TCL_MODULES' bash \"\$@\")\"; }" keeps_every_promise
}
