TAU_TRACE_SAMPLE := $(srcdir)/tests/samples/tau/trace
fuzzers/tau_trace.corpus: $(TAU_TRACE_SAMPLE)/merged/tau.trc
	mkdir -p $@
	for pair in events.1.edf:tautrace.1.0.0.trc events.0.edf:tautrace.0.0.3.trc merged/tau.edf:merged/tau.trc; do \
		{ grep -v ' | ' $(TAU_TRACE_SAMPLE)/$${pair%:*}; printf '\0'; \
		head -c 5520 $(TAU_TRACE_SAMPLE)/$${pair#*:}; } >$@/$${pair##*[:/]} || exit; done
