#%Module
# Installed as PREFIX/share/taut/modulefiles/taut/VERSION; a link to it works too.
# normalize follows links in all but the last part of a path.
set file [file dirname [file normalize $ModulesCurrentModulefile/last]]
if {![regexp {^(.*)/share/taut/modulefiles/taut/([^/]+)$} $file -> root version]} {
    error "$file is not in Taut's installation: link to it instead of copying it"
}

proc ModulesHelp {} {
    puts stderr {Taut profiles and traces MPI jobs, with no rebuild, from one Slurm option:

    srun --tau ./app            results in tau-JOB.STEP/, beside the job's output
    taut run -- mpirun ./app    the same without the Slurm plugin
    taut templates              the experiments that --tau=NAME can name}
}

module-whatis "Name: Taut"
module-whatis "Version: $version"
module-whatis "Description: MPI profiler and tracer for Slurm, in the manner of TAU"
module-whatis "Keywords: MPI, performance, profiling, tracing, Slurm"

setenv TAUT_ROOT $root
prepend-path PATH $root/bin
prepend-path PKG_CONFIG_PATH $root/lib/pkgconfig
# For the site's own templates. Other modules may prepend theirs.
prepend-path TAUT_TEMPLATE_PATH $root/etc/taut/templates
prepend-path MANPATH $root/share/man
# An empty element stands for the system's own pages.
append-path MANPATH {}

if {[module-info mode load] && [module-info shell bash]} {
    puts stdout {case $- in *i*) . "$TAUT_ROOT"/share/bash-completion/completions/taut ;; esac;}
}
