taut-tau(1) "Taut" "Taut Manual"

# NAME

taut-tau - Taut under the names of TAU's commands

# SYNOPSIS

*module load taut-tau*

# DESCRIPTION

These commands take TAU's flags and variables and write TAU's files, and need no
TAU. They are in _PREFIX/libexec/taut/tau_, which the module puts on the path.

# COMMANDS

@help tau_exec tauex tau_python pprof tau_treemerge.pl tau_merge

@help tau2slog2 tau2otf2 tau_trace2json tau_validate tau_cc.sh

*tau_cxx.sh*, *tau_f90.sh* and *tau_f77.sh* do the same for C++ and Fortran.

# ENVIRONMENT

Each variable is shown with the template key or the format that it sets; see
*taut-template*(5). They also apply to *--tau* and to *taut run*.

@table `TAU_TRACE`

# SEE ALSO

*taut*(1), _PREFIX/share/doc/taut/docs/tau.md_
