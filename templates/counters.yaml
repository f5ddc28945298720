description: The default, with counters for each region and over time, and the nodes' energy.
# Few enough hardware events to fit any processor at once, so that none is an estimate.
counters: [task-clock, page-faults, context-switches, cycles, instructions, cache-references, cache-misses, ENERGY]
