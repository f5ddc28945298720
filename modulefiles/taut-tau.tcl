#%Module
# Installed as PREFIX/share/taut/modulefiles/taut-tau/VERSION; a link to it works too.
# normalize follows links in all but the last part of a path.
set file [file dirname [file normalize $ModulesCurrentModulefile/last]]
if {![regexp {^(.*)/share/taut/modulefiles/taut-tau/([^/]+)$} $file -> root version]} {
    error "$file is not in Taut's installation: link to it instead of copying it"
}

proc ModulesHelp {} {
    puts stderr {Taut under the names of TAU's commands, ahead of any TAU on the path:

    mpirun -np 4 tau_exec ./app; pprof
    TAU_TRACE=1 mpirun -np 4 tau_exec ./app
    tau_treemerge.pl; tau2slog2 tau.trc tau.edf -o app.slog2}
}

module-whatis "Name: Taut's TAU commands"
module-whatis "Version: $version"
module-whatis "Description: tau_exec, pprof, tau_treemerge.pl and TAU's converters, done by Taut"
module-whatis "Keywords: MPI, performance, profiling, tracing, TAU"

module load taut/$version
prepend-path PATH $root/libexec/taut/tau
prepend-path PYTHONPATH $root/lib/taut/python
