taut(1) "Taut" "Taut Manual"

# NAME

taut - profile and trace parallel jobs

# SYNOPSIS

*srun*|*sbatch*|*salloc* *--tau*[=_SPEC_] ...

*taut* _COMMAND_ [_OPTION_]... [_ARGUMENT_]...

*taut help* [_COMMAND_]

*taut --version*

# DESCRIPTION

Taut measures a parallel job with no rebuild. Add *--tau* to a Slurm command, or
start the job with *taut run*. When the step ends, however it ends, a directory
_tau-JOB.STEP_ beside the job's output holds a summary, a report and a timeline.
The commands below work on such a directory.

A _SPEC_ says what to measure; see *taut-template*(5).

# COMMANDS

@commands

# EXIT STATUS

0 on success, 1 on an error, and 2 for a command line that is not understood.
*run*, *diff*, *history* and *doctor* have more, as given above.

# ENVIRONMENT

*TAUT_TEMPLATE_PATH*
	More directories of templates, separated by colons.

*TAU_TRACE*, *TAU_METRICS* and TAU's other variables
	Change the experiment; see *taut-tau*(1).

# FILES

_PREFIX/etc/taut/site.yaml_
	The site's defaults and limits.

_PREFIX/share/bash-completion/completions/taut_
	Completion for *taut* and for *--tau=*. Source it if bash does not find it.

_PREFIX/share/doc/taut_
	The whole manual.

# SEE ALSO

*taut-template*(5), *taut-tau*(1), *spank-taut*(8), *srun*(1)
