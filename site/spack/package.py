"""Taut's recipe for Spack 1.0 and later. docs/installing.md says how to use it."""

from pathlib import Path
from typing import List

from spack.package import conflicts, depends_on, license, variant, version  # type: ignore
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage  # type: ignore


class Taut(AutotoolsPackage):  # type: ignore[misc]
    """Profiler and tracer for parallel jobs under Slurm, in the manner of TAU."""

    # The tarball of `make dist`. It holds this file, which therefore cannot hold its checksum.
    url = f"file://{Path.cwd()}/taut-0.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")
    version("0.1.0")

    variant("slurm", default=False, description="Build the SPANK plugin, for srun --tau")
    variant("otf2", default=True, description="Write OTF2 traces")
    variant("papi", default=True, description="Read counters through PAPI")
    variant("cuda", default=False, description="Record CUDA through CUPTI")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for the demangler in libstdc++
    depends_on("pkgconfig", type="build")
    depends_on("python@3:", type="build")
    depends_on("elfutils")
    depends_on("glib@2.56:")
    depends_on("jansson")
    depends_on("libunwind")
    depends_on("libyaml")
    depends_on("sqlite")
    depends_on("xxhash")
    depends_on("zstd")
    depends_on("mpi")
    depends_on("slurm", when="+slurm")
    depends_on("otf2@3:", when="+otf2")
    depends_on("papi", when="+papi")
    depends_on("cuda@12:", when="+cuda")

    conflicts("%gcc@:7")

    def configure_args(self) -> List[str]:
        mpi = self.spec["mpi"]
        is_openmpi = mpi.name in ("openmpi", "hpcx-mpi", "spectrum-mpi", "fujitsu-mpi")
        used, unused = ("openmpi", "mpich") if is_openmpi else ("mpich", "openmpi")
        return [
            f"--with-{used}={mpi.mpicc}",
            f"--without-{unused}",
            *self.with_or_without("slurm", activation_value="prefix"),
            *self.with_or_without("cuda", activation_value="prefix"),
            *self.with_or_without("otf2"),
            *self.with_or_without("papi"),
        ]
