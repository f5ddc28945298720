description: The default, with heap use over time, and allocations and leaks by call site.
heap: true
