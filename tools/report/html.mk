# The page's sources become the initialisers of arrays in html/page.c.
PAGE_DIR := $(srcdir)/tools/report/html
PAGE_PARTS := $(addprefix generated/page_,html.inc css.inc js.inc)
generated/page_html.inc: $(PAGE_DIR)/page.html
generated/page_css.inc: $(PAGE_DIR)/page.css
generated/page_js.inc: $(sort $(wildcard $(PAGE_DIR)/*.js))
$(PAGE_PARTS):
	@mkdir -p $(@D)
	od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' >$@.$$$$ && mv $@.$$$$ $@
$(addsuffix /tools/report/html/page.o,obj/tools obj/unit obj/fuzz) tidy/tools/report/html/page.c: $(PAGE_PARTS)
