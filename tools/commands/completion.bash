# shellcheck shell=bash
# Completion for taut, and for --tau= of srun, sbatch and salloc. The command supplies the words.

# Sets `words` to those up to the cursor. COMP_WORDS would be split at each = and : too.
_taut_read_words() {
    # shellcheck disable=SC2162 # a backslash does protect a space
    IFS=$' \t\n' read -a words <<<"${COMP_LINE:0:COMP_POINT}."
    words[-1]=${words[-1]%.}
}

# _taut_offer PROGRAM REPLACED: REPLACED is the end of the last word, which readline will replace.
_taut_offer() {
    local lines kept=${words[-1]%"$2"}

    mapfile -t lines < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=("${lines[@]:1}")
    COMPREPLY=("${COMPREPLY[@]#"$kept"}")
    case ${lines[0]-} in
    files) compopt -o default +o nospace ;;
    directories) compopt -o dirnames +o nospace ;;
    programs) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
    *) compopt -o nospace +o default +o filenames ;;
    esac
}

_taut() {
    local words

    _taut_read_words
    _taut_offer "$1" "$2"
}

declare -gA _taut_slurms_own

# Every word but --tau=... goes to the function that the command had before.
_taut_slurm() {
    local words own=${_taut_slurms_own[${1##*/}]-}

    _taut_read_words
    if [[ ${words[-1]} == --tau=* ]]; then
        _taut_offer taut "$2"
    elif [[ -n $own ]]; then
        "$own" "$@"
    fi
}

# Steps in front of a command's completion function. One that is completed otherwise is left alone.
_taut_join_slurm() {
    local spec

    if ! complete -p "$1" &>/dev/null; then
        if declare -F _comp_load >/dev/null; then
            _comp_load -- "$1"
        elif declare -F __load_completion >/dev/null; then
            __load_completion "$1"
        fi
    fi
    if ! spec=$(complete -p "$1" 2>/dev/null); then
        complete -o bashdefault -o default -F _taut_slurm "$1"
    elif [[ $spec =~ \ -F\ ([^ ]+) && ${BASH_REMATCH[1]} != _taut_slurm ]]; then
        _taut_slurms_own[$1]=${BASH_REMATCH[1]}
        eval "${spec/"${BASH_REMATCH[0]}"/ -F _taut_slurm}"
    fi
}

complete -F _taut taut
_taut_join_slurm srun
_taut_join_slurm sbatch
_taut_join_slurm salloc
