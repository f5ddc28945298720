fuzzers/tau_profile.corpus: $(FUZZ_DIR)/tau_profile.txt $(FUZZ_DIR)/tau_profile.xml \
		$(addprefix $(srcdir)/tests/samples/tau/profile-,callpath/profile.0.0.3 comm-matrix/profile.0.0.0)
	mkdir -p $@ && cp $^ $@
