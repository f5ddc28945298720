description: "every kind of value"
extends: profile
name: mine
trace: &yes true
fold_polls: *yes
rank_budget: 1.5 GiB
ranks: [0-3, 8]
start: 250 ms
formats: [perfetto, paje]
viewer_calls: 2 million
env: {A: "b\tc", B: 7}
