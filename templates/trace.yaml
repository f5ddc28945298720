description: A timeline of every call, with no budget but the site's.
trace: true
fold_polls: false
rank_budget: unlimited
step_budget: unlimited
viewer_calls: unlimited
formats: [perfetto, otf2, paje, slog2]
