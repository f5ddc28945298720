spank-taut(8) "Taut" "Taut Manual"

# NAME

spank-taut - the Slurm plugin that gives srun, sbatch and salloc the option --tau

# SYNOPSIS

In _plugstack.conf_, on login and compute nodes alike:

*optional* _PREFIX_/lib/slurm/taut.so *prefix=*_PREFIX_ [_option_=_value_]...

# DESCRIPTION

The plugin checks the value of *--tau* at submission, preloads Taut's runtime
into the step's tasks, and has the results written when the step ends. Without
*--tau* it does nothing. *--tau=off* exempts one step of a measured job.

Root mounts a size-capped tmpfs for the job, starts Taut's programs as the job's
user with a deadline, and unmounts the tmpfs. It opens nothing of the user's.

Slurm loads only plugins that were built for its own release, so rebuild Taut
after an upgrade. Keep the line *optional*: a stale plugin then costs only
*--tau*. Only root may be able to write to _PREFIX_.

After any change, run *taut doctor*.

# OPTIONS

Each is shown with its default. If one is wrong, *--tau* is refused with the
cause, and other jobs run as ever.

@table `live_dir`

# FILES

_PREFIX/share/taut/plugstack.conf_
	The line for this installation, to *include*.

_PREFIX/etc/taut/site.yaml_
	The site's defaults and limits; see *taut-template*(5).

# SEE ALSO

*taut*(1), *spank*(8), _PREFIX/share/doc/taut/docs/administration.md_
