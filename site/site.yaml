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

# Finishing that would take too long: see docs/finishing.md.
finishing:
  # Submit what does not fit in finish_time or login_time as a job, on the user's account.
  # submit: true
  # The longest that `taut finish` may work outside a compute node.
  # login_time: 5 min
  # For those jobs, in place of the measured job's.
  # partition: serial
  # Only where an epilog, which has no environment, would not find sbatch or slurm.conf.
  # slurm_bin: /opt/slurm/bin
  # slurm_conf: /opt/slurm/etc/slurm.conf
