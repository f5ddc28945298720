# This site's settings for Taut. `taut templates --keys` lists the keys, and
# `taut templates default` checks this file and shows its effect.

# Replace the built-in values. Templates and --tau=key=value override them.
defaults:
  # rank_budget: 32 MiB
  # formats: [perfetto, paje]

# Cap every experiment, whatever its template asks for. Only these four keys can be capped.
limits:
  # rank_budget: 1 GiB
  # step_budget: 100 GiB
  # viewer_calls: 50 million
  # finish_time: 2 min
