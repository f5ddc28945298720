#!/usr/bin/env bats
# The modulefile, under real Lmod.
# shellcheck disable=SC2016 # scripts are expanded by the shell that has Lmod

load helpers

with_lmod() {
    as_user PATH=/usr/bin:/bin "${@:2}" bash -c "source /usr/share/lmod/lmod/init/bash && $1"
}

@test "loading puts taut on the path, preloads nothing, and unloading undoes it" {
    run -0 with_lmod 'module load taut && command -v taut && echo "$TAUT_ROOT" &&
        echo "${LD_PRELOAD-}${LD_LIBRARY_PATH-}." && module unload taut &&
        echo "$PATH ${TAUT_ROOT-}${TAUT_TEMPLATE_PATH-}."'
    [[ $output == "$PREFIX/bin/taut"$'\n'"$PREFIX"$'\n.\n/usr/bin:/bin .' ]]
}

@test "the module describes itself, with the version of the command" {
    version=$(as_user taut --version)
    run -0 with_lmod 'module whatis taut; module help taut'
    [[ $output == *"Version: ${version#taut }"*"srun --tau"* ]]
}

@test "a link to the modulefile in a site's own tree finds the installation" {
    as_user mkdir -p tree/taut
    as_user ln -s "$PREFIX"/share/taut/modulefiles/taut/*.lua tree/taut/
    run -0 with_lmod 'module load taut && echo "$TAUT_ROOT"' MODULEPATH="$WORK/tree"
    [[ $output == "$PREFIX" ]]
}

@test "a template path that is already set is kept, and --tau searches it" {
    as_user mkdir group
    as_user tee group/ours.yaml <<<'env: {FROM: group}'
    run -0 --separate-stderr with_lmod 'module load taut && srun --tau=ours printenv FROM' \
        TAUT_TEMPLATE_PATH="$WORK/group"
    [[ $output == group ]]
}
