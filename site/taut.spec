# rpmbuild -tb taut-VERSION.tar.gz, with
#   --with plugin_only                to build taut-slurm alone
#   --define 'taut_options OPTIONS'   for configure, such as --with-openmpi=MPICC
#   --define 'slurm_release YY.MM'    if Slurm's headers are not from the package slurm-devel
%bcond_with plugin_only
%{!?slurm_release: %global slurm_release %(rpm -q --qf '%%{VERSION}' slurm-devel | grep -Eo '^[0-9]+[.][0-9]+' || echo 0.0)}
%global next_slurm %(echo %{slurm_release} | awk -F . '{ printf "%%d.%%02d", $1, $2 + 1 }')
%global taut_prefix /usr/lib/taut
%global _lto_cflags %{nil}
%global _build_id_links none
# The libraries are private. CUPTI is the CUDA toolkit's, and is loaded only in a job that uses CUDA.
%global __provides_exclude_from ^%{taut_prefix}/
%global __requires_exclude ^lib(taut|cupti)[.]so

Name:           taut
Version:        0.1.0
Release:        1%{?dist}
Summary:        Profiler and tracer for parallel jobs, in the manner of TAU
License:        BSD-3-Clause
Source0:        taut-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64
BuildRequires:  gcc make slurm-devel
%if %{without plugin_only}
BuildRequires:  python3 scdoc libstdc++ openmpi-devel mpich-devel
BuildRequires:  pkgconfig(glib-2.0) pkgconfig(gio-2.0) pkgconfig(yaml-0.1) pkgconfig(jansson)
BuildRequires:  pkgconfig(libdw) pkgconfig(libzstd) pkgconfig(sqlite3) pkgconfig(libxxhash)
BuildRequires:  pkgconfig(libunwind) pkgconfig(papi) otf2-devel
%endif

%description
Taut measures MPI, OpenMP and threaded programs with no rebuild, and writes a
diagnosis, a report and a merged timeline when they end. The names of TAU's
commands are put on the path only by the module taut-tau.

%package slurm
Summary:        Taut's plugin for Slurm %{slurm_release}
Release:        1.slurm%{slurm_release}%{?dist}
Requires:       taut%{?_isa} = %{version}
Conflicts:      slurm < %{slurm_release}
Conflicts:      slurm >= %{next_slurm}

%description slurm
This SPANK plugin adds the option --tau to srun, sbatch and salloc. Slurm loads
only plugins that were built for its own release. Installing it does not switch
it on: include %{taut_prefix}/share/taut/plugstack.conf from plugstack.conf.

%prep
%setup -q

%build
%{?set_build_flags}
# Fedora and its kin keep each MPI's compiler wrapper off the path.
for mpi in openmpi mpich; do
    wrapper=%{_libdir}/$mpi/bin/mpicc
    if [ -x $wrapper ]; then wrappers="$wrappers --with-$mpi=$wrapper"; fi
done
mkdir build
cd build
../configure --prefix=%{taut_prefix} --with-slurm $wrappers %{?taut_options} \
    %{?with_plugin_only:--enable-plugin-only}
test "$(make -s slurm-release)" = %{slurm_release}
%make_build

%install
%if %{with plugin_only}
make -C build install DESTDIR=%{buildroot}
%else
make -C build install-system DESTDIR=%{buildroot} SYSTEM_MODULEPATH=%{_datadir}/modulefiles

%files
%dir /etc/taut
%dir /etc/taut/templates
%config(noreplace) /etc/taut/site.yaml
/usr/bin/taut
%{taut_prefix}
%exclude %{taut_prefix}/lib/slurm
%exclude %{taut_prefix}/share/taut/plugstack.conf
%{_datadir}/bash-completion/completions/taut
%{_datadir}/modulefiles/taut*
%{_mandir}/man*/*
%doc /usr/share/doc/taut
%endif

%files slurm
%{taut_prefix}/lib/slurm
%{taut_prefix}/share/taut/plugstack.conf
