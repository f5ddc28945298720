# The source tarball, and the Debian and RPM packages that are built from it.
RELEASE := taut-$(VERSION)
SHIPPED := .ci .clang-format .clang-tidy .flake8 .gitignore LICENSE Makefile.in README.md configure \
	configure.ac docs modulefiles runtime scripts site spank templates tests tools

# A tarball's files all have one time, so an unpacked tarball makes the same tarball again.
SOURCE_DATE_EPOCH ?= $(shell git --git-dir=$(srcdir)/.git log -1 --format=%ct 2>/dev/null || \
	stat -c %Y $(srcdir)/configure)

.PHONY: dist deb rpm install-system slurm-release
dist:
	tar -c -f $(RELEASE).tar.gz --use-compress-program='gzip -n' --format=gnu --sort=name \
		--mtime=@$(SOURCE_DATE_EPOCH) --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX,a-s \
		--hard-dereference --exclude=__pycache__ --exclude=.mypy_cache --exclude='*~' \
		--transform='s|^|$(RELEASE)/|S' -C $(srcdir) $(SHIPPED)

slurm-release:
	@echo $(SLURM_RELEASE)

# configure has found what the build needs, which on a cluster may come from no package.
need_slurm = $(if $(SLURM_RELEASE),,$(error the packages need Slurm's headers: configure --with-slurm=PREFIX))
deb: dist
	$(need_slurm)rm -rf packaging && mkdir packaging && tar -x -f $(RELEASE).tar.gz -C packaging
	cd packaging/$(RELEASE) && cp -R site/debian . && MAKEFLAGS= TAUT_OPTIONS='$(PACKAGE_OPTIONS)' \
		dpkg-buildpackage --build=binary --no-sign --no-check-builddeps \
		$(if $(PLUGIN_ONLY),--build-profiles=pkg.taut.plugin-only)
	mv packaging/*.deb . && rm -rf packaging

rpm: dist
	$(need_slurm)rm -rf packaging
	MAKEFLAGS= rpmbuild -bb --nodeps $(srcdir)/site/taut.spec $(if $(PLUGIN_ONLY),--with plugin_only) \
		--define '_topdir $(CURDIR)/packaging' --define '_sourcedir $(CURDIR)' \
		--define 'slurm_release $(SLURM_RELEASE)' --define 'taut_options %{nil} $(PACKAGE_OPTIONS)'
	mv packaging/RPMS/*/*.rpm . && rm -rf packaging

# A package keeps the prefix whole, out of sight under /usr/lib. This moves or links what the system
# must find to where it looks. SYSTEM_MODULEPATH lists the module systems' folders.
install-system: install
	$(if $(DESTDIR),,$(error install-system is for packages, and needs DESTDIR))
	@test -d '$(root)/share/man' || { echo 'A package needs its man pages: install scdoc.' >&2; false; }
	install -d $(foreach folder,/etc /usr/bin /usr/share/doc /usr/share/bash-completion/completions \
		$(SYSTEM_MODULEPATH),'$(DESTDIR)$(folder)')
	mv '$(root)/etc/taut' '$(DESTDIR)/etc' && install -d '$(DESTDIR)/etc/taut/templates'
	mv '$(root)/share/doc/taut' '$(DESTDIR)/usr/share/doc'
	mv '$(root)/share/man' '$(DESTDIR)/usr/share'
	ln -s /etc/taut '$(root)/etc'
	ln -sr '$(DESTDIR)/usr/share/doc/taut' '$(root)/share/doc'
	ln -sr '$(root)/bin/taut' '$(DESTDIR)/usr/bin'
	ln -sr '$(root)/share/bash-completion/completions/taut' '$(DESTDIR)/usr/share/bash-completion/completions'
	for folder in $(SYSTEM_MODULEPATH); do \
		ln -s $(MODULEFILES:%=$(prefix)/share/taut/modulefiles/%) '$(DESTDIR)'$$folder || exit; done
