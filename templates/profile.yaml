description: The profile alone, at the lowest cost; no timeline.
trace: false
formats: none
