taut-template(5) "Taut" "Taut Manual"

# NAME

taut-template - what Taut measures, and which files it writes

# SYNOPSIS

*srun --tau=*[_NAME_|_FILE.yaml_][,_key_=_value_]... _PROGRAM_

# DESCRIPTION

A template is a YAML map of the keys below. A _SPEC_, as in the synopsis, names
a template and changes some of its keys; there, lists are joined by *+*. With no
_NAME_ or _FILE_ the template is *default*. *taut templates* lists the
templates, and *taut templates* _SPEC_ shows each value and where it was set.

Later wins: the built-in values, the site's *defaults*, the template (after
those that it extends), TAU's variables, the _SPEC_. The site's *limits* then
lower whatever exceeds them. Settings are frozen when a job is submitted.

# EXAMPLE

```
description: The solver's steady state, on five ranks
extends: trace
ranks: 0-3, 8
start: 30 s
duration: 1.5 min
env:
  OMP_NUM_THREADS: 4
```

# KEYS

@keys

# VALUES

Letter case does not matter. A size or a time needs its unit.

@table boolean

# FILES

A _NAME_ is the first _NAME.yaml_ or _NAME.yml_ in these, and is never looked up
in the working directory:

. _$XDG\_CONFIG\_HOME/taut/templates_, by default _~/.config/taut/templates_
. the directories of _$TAUT\_TEMPLATE\_PATH_
. _PREFIX/share/taut/templates_

_PREFIX/etc/taut/site.yaml_ holds the site's *defaults* and *limits*, and how
long traces are finished. The _experiment.yaml_ among a job's results is a template that repeats it.

# SEE ALSO

*taut*(1), _PREFIX/share/doc/taut/docs/templates.md_
