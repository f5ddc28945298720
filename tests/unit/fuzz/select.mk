obj/fuzz/taut.a: $(call objects,obj/fuzz,$(call sources,runtime/record/select_*.c))
fuzzers/select.corpus: $(srcdir)/tests/system/programs/marks/select.tau
	mkdir -p $@ && cp $^ $@
