-- Installed as PREFIX/share/taut/modulefiles/taut-tau/VERSION.lua; a link to it works too.
local file = require("posix").realpath(myFileName())
local root = file:match("^(.*)/share/taut/modulefiles/taut%-tau/[^/]+$")
if not root then
    LmodError(file .. " is not in Taut's installation: link to it instead of copying it")
end

help([[
Taut under the names of TAU's commands, ahead of any TAU on the path:

    mpirun -np 4 tau_exec ./app; pprof
    TAU_TRACE=1 mpirun -np 4 tau_exec ./app
    tau_treemerge.pl; tau2slog2 tau.trc tau.edf -o app.slog2
]])

whatis("Name: Taut's TAU commands")
whatis("Version: " .. myModuleVersion())
whatis("Description: tau_exec, pprof, tau_treemerge.pl and TAU's converters, done by Taut")
whatis("Keywords: MPI, performance, profiling, tracing, TAU")

depends_on(pathJoin("taut", myModuleVersion()))
prepend_path("PATH", pathJoin(root, "libexec/taut/tau"))
prepend_path("PYTHONPATH", pathJoin(root, "lib/taut/python"))
