description: The default, with each sample's call stack, and a timer where perf events are forbidden.
sample_stacks: true
sample_timer: true
