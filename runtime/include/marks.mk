# What a user's program is built with. The library is static, so the program runs without Taut.
MARKS_ARCHIVE := $(call sources,runtime/include/archive/*.c)
MARKS_HEADERS := $(call sources,$(addprefix runtime/include/,*.h taut/*.h taut/*.inc taut/*/*.h))

obj/archive/%.o: PART_FLAGS = -fPIC -fno-lto
obj/archive/%.o: $(srcdir)/%.c
	@mkdir -p $(@D)
	$(COMPILE)
lib/libtaut_marks.a: $(call objects,obj/archive,$(MARKS_ARCHIVE))
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcs $@ $^
all: lib/libtaut_marks.a
tidy: $(MARKS_ARCHIVE:%=tidy/%)
tidy/tests/unit/fixtures/%: COMMON_FLAGS += -I$(srcdir)/runtime/include

.PHONY: install-marks
install: install-marks
install-marks: lib/libtaut_marks.a
	install -D -m 644 -t '$(root)/lib' $<
	for name in $(MARKS_HEADERS:runtime/%=%); do \
		install -D -m 644 $(srcdir)/runtime/$$name '$(root)/'$$name || exit; done
	sed 's|[@]VERSION@|$(VERSION)|' $(srcdir)/runtime/include/taut.pc.in >lib/taut.pc
	install -D -m 644 -t '$(root)/lib/pkgconfig' lib/taut.pc
	install -d '$(root)/libexec/taut/tau'
	for name in cc cxx f90 f77; do ln -sf ../../../bin/taut '$(root)/libexec/taut/tau/'tau_$$name.sh; done
