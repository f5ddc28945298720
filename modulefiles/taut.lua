-- Installed as PREFIX/share/taut/modulefiles/taut/VERSION.lua; a link to it works too.
local file = require("posix").realpath(myFileName())
local root = file:match("^(.*)/share/taut/modulefiles/taut/[^/]+$")
if not root then
    LmodError(file .. " is not in Taut's installation: link to it instead of copying it")
end

help([[
Taut profiles and traces MPI jobs, with no rebuild, from one Slurm option:

    srun --tau ./app            results in tau-JOB.STEP/, beside the job's output
    taut run -- mpirun ./app    the same without the Slurm plugin
    taut templates              the experiments that --tau=NAME can name
]])

whatis("Name: Taut")
whatis("Version: " .. myModuleVersion())
whatis("Description: MPI profiler and tracer for Slurm, in the manner of TAU")
whatis("Keywords: MPI, performance, profiling, tracing, Slurm")

setenv("TAUT_ROOT", root)
prepend_path("PATH", pathJoin(root, "bin"))
prepend_path("PKG_CONFIG_PATH", pathJoin(root, "lib/pkgconfig"))
-- For the site's own templates. Other modules may prepend theirs.
prepend_path("TAUT_TEMPLATE_PATH", pathJoin(root, "etc/taut/templates"))
prepend_path("MANPATH", pathJoin(root, "share/man"))
append_path("MANPATH", ":") -- an empty element stands for the system's own pages

if myShellName() == "bash" then
    local completion = '"$TAUT_ROOT"/share/bash-completion/completions/taut'
    execute({ cmd = "case $- in *i*) . " .. completion .. " ;; esac", modeA = { "load" } })
end
