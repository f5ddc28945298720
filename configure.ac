AC_INIT([Taut], [0.1.0], [], [taut])
AC_CONFIG_SRCDIR([runtime/record/format.h])

dnl The parts find each other relative to their own location, so an installation can be moved.
AS_IF([test "$exec_prefix $bindir $libdir $libexecdir $datarootdir $sysconfdir" != \
  'NONE ${exec_prefix}/bin ${exec_prefix}/lib ${exec_prefix}/libexec ${prefix}/share ${prefix}/etc'],
  [AC_MSG_ERROR([Taut has a fixed layout under its prefix: give only --prefix])])

AC_PROG_CC

AC_ARG_ENABLE([plugin-only],
  [AS_HELP_STRING([--enable-plugin-only], [build nothing but the SPANK plugin, as after a Slurm upgrade])])
AS_IF([test "$enable_plugin_only" = yes], [
  AS_IF([test "$with_slurm" = no], [AC_MSG_ERROR([--enable-plugin-only needs Slurm])])
  : "${with_slurm:=yes}"
  PLUGIN_ONLY=yes with_openmpi=no with_mpich=no with_cuda=no
])
AC_SUBST([PLUGIN_ONLY])

AC_ARG_WITH([slurm],
  [AS_HELP_STRING([--with-slurm=PREFIX], [build the SPANK plugin for the Slurm under PREFIX])],
  [], [with_slurm=check])
plugin='no (--without-slurm)'
AS_IF([test "$with_slurm" != no], [
  AS_CASE([$with_slurm], [yes|check], [], [SLURM_CFLAGS="-isystem $with_slurm/include"])
  saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $SLURM_CFLAGS"
  AC_CHECK_HEADER([slurm/spank.h], [
    AC_COMPUTE_INT([slurm_release], [SLURM_VERSION_NUMBER >> 8], [#include <slurm/spank.h>])
    SLURM_RELEASE=$(printf %d.%02d $((slurm_release / 256)) $((slurm_release % 256)))
    plugin="yes, for Slurm $SLURM_RELEASE"
  ], [
    AS_IF([test "$with_slurm" != check], [AC_MSG_ERROR([slurm/spank.h was not found])])
    plugin='no (slurm/spank.h not found; taut run works without it)'
  ])
  CPPFLAGS=$saved_CPPFLAGS
])
AC_SUBST([SLURM_CFLAGS])
AC_SUBST([SLURM_RELEASE])

dnl TAUT_MODULE(MODULE, PROJECT, HEADER): a probe's module is left out without that project.
AC_DEFUN([TAUT_MODULE], [
  AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [do not use $2])])
  found=no
  AS_IF([test "$with_$2" != no], [AC_CHECK_HEADER([$3], [found=yes])])
  AS_CASE([$with_$2:$found], [yes:no], [AC_MSG_ERROR([$3 was not found])],
    [*:no], [LEFT_OUT_MODULES="$LEFT_OUT_MODULES $1"])
])

AS_IF([test -z "$PLUGIN_ONLY"], [
  AC_CHECK_PROGS([PYTHON], [python3])
  AS_IF([test -z "$PYTHON"], [AC_MSG_ERROR([python3 is needed to generate the MPI wrappers])])

  tools_packages='glib-2.0 >= 2.56 gio-2.0 yaml-0.1 jansson libdw libzstd sqlite3'
  PKG_CHECK_MODULES([TOOLS], [$tools_packages])
  AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h is needed (libxxhash-dev, xxhash-devel)])])
  PKG_CHECK_MODULES([CMOCKA], [cmocka], [unit_tests=yes], [unit_tests='no (cmocka not found)'])

  AC_ARG_WITH([otf2], [AS_HELP_STRING([--without-otf2], [do not use libotf2])])
  otf2='no (--without-otf2)'
  AS_IF([test "$with_otf2" != no], [
    otf2='no (libotf2 3.0 or later not found)'
    AC_CHECK_DECL([OTF2_COMM_FLAG_NONE], [
      AC_SEARCH_LIBS([OTF2_Archive_Open], [otf2 open-trace-format2],
        [OTF2_LIBS=$ac_cv_search_OTF2_Archive_Open otf2=yes])
    ], [], [#include <otf2/otf2.h>])
  ])
  AS_CASE([$with_otf2:$otf2], [yes:no*], [AC_MSG_ERROR([libotf2 3.0 or later was not found])])
  AC_SUBST([OTF2_LIBS])

  TAUT_MODULE([papi], [papi], [papi.h])
  TAUT_MODULE([sampling], [libunwind], [libunwind.h])
  AC_SUBST([LEFT_OUT_MODULES])
])

AC_ARG_WITH([openmpi],
  [AS_HELP_STRING([--with-openmpi=MPICC], [take Open MPI's headers from this compiler wrapper])],
  [], [with_openmpi=check])
openmpi='no (--without-openmpi)'
AS_IF([test "$with_openmpi" != no], [
  AC_MSG_CHECKING([for Open MPI])
  AS_CASE([$with_openmpi], [yes|check], [wrappers='mpicc.openmpi mpicc'], [wrappers=$with_openmpi])
  openmpi='no (no mpicc of Open MPI found)'
  for wrapper in $wrappers; do
    directories=$($wrapper --showme:incdirs 2>/dev/null) || continue
    for directory in $directories; do
      OPENMPI_CFLAGS="$OPENMPI_CFLAGS -isystem $directory"
    done
    openmpi="yes, from $wrapper"
    MPI_ABIS="$MPI_ABIS openmpi"
    break
  done
  AC_MSG_RESULT([$openmpi])
  AS_CASE([$with_openmpi:$openmpi], [check:*|*:yes*], [], [AC_MSG_ERROR([Open MPI was not found])])
])
AC_SUBST([OPENMPI_CFLAGS])

AC_ARG_WITH([mpich],
  [AS_HELP_STRING([--with-mpich=MPICC], [take the MPICH ABI's headers from this compiler wrapper])],
  [], [with_mpich=check])
mpich='no (--without-mpich)'
AS_IF([test "$with_mpich" != no], [
  AC_MSG_CHECKING([for MPICH])
  AS_CASE([$with_mpich], [yes|check], [wrappers='mpicc.mpich mpicc'], [wrappers=$with_mpich])
  mpich='no (no mpicc of MPICH found)'
  for wrapper in $wrappers; do
    printf '#include <mpi.h>\n#ifndef MPICH_VERSION\n#error\n#endif\n' >conftest.c
    header=$($wrapper -E conftest.c 2>/dev/null >conftest.i &&
      sed -n 's|^# 1 "\(.*\)/mpi\.h".*|\1|p' conftest.i | head -n 1) || continue
    MPICH_CFLAGS="-isystem $header"
    mpich="yes, from $wrapper"
    MPI_ABIS="$MPI_ABIS mpich"
    break
  done
  AC_MSG_RESULT([$mpich])
  AS_CASE([$with_mpich:$mpich], [check:*|*:yes*], [], [AC_MSG_ERROR([MPICH was not found])])
])
AC_SUBST([MPICH_CFLAGS])
AC_SUBST([MPI_ABIS])

AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda=PREFIX], [record CUDA with the CUPTI of the toolkit under PREFIX])],
  [], [with_cuda=check])
cuda='no (--without-cuda)'
AS_IF([test "$with_cuda" != no], [
  AC_MSG_CHECKING([for CUPTI])
  AS_CASE([$with_cuda], [yes|check], [
    nvcc=$(command -v nvcc) && nvcc=$(readlink -f "$nvcc")
    toolkits="$CUDA_HOME ${nvcc%/bin/nvcc}"
  ], [toolkits=$with_cuda])
  cuda='no (CUPTI of CUDA 12 or later not found)'
  saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
  for toolkit in $toolkits; do
    CUDA_CFLAGS= CUDA_LIBS=-lcupti
    for directory in "$toolkit/extras/CUPTI" "$toolkit"/targets/*-linux "$toolkit"; do
      test "$directory" != /usr && test -d "$directory/include" || continue
      directory=$(cd "$directory" && pwd)
      CUDA_CFLAGS="$CUDA_CFLAGS -isystem $directory/include"
      for libraries in "$directory/lib64" "$directory/lib"; do
        test "$CUDA_LIBS" = -lcupti && test -e "$libraries/libcupti.so" &&
          CUDA_LIBS="-L$libraries -Wl,--enable-new-dtags,-rpath,$libraries -lcupti"
      done
    done
    CPPFLAGS="$saved_CPPFLAGS $CUDA_CFLAGS" LIBS=$CUDA_LIBS
    AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <cupti.h>],
      [return cuptiActivityFlushAll(sizeof(CUpti_ActivityKernel9));])],
      [cuda="yes, from $toolkit"; break])
  done
  CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
  AC_MSG_RESULT([$cuda])
  AS_CASE([$with_cuda:$cuda], [check:*|*:yes*], [],
    [AC_MSG_ERROR([CUPTI of CUDA 12 or later was not found])])
])
AS_CASE([$cuda], [no*], [LEFT_OUT_MODULES="$LEFT_OUT_MODULES cuda"])
AC_SUBST([CUDA_CFLAGS])
AC_SUBST([CUDA_LIBS])

dnl `make deb` and `make rpm` configure again, with these.
for name in slurm openmpi mpich cuda otf2 papi libunwind; do
  eval "value=\${with_$name:-check}"
  test "$value" = check || PACKAGE_OPTIONS="$PACKAGE_OPTIONS --with-$name=$value"
done
AC_SUBST([PACKAGE_OPTIONS])

AC_CONFIG_FILES([toolkit.mk:runtime/probes/cuda/toolkit.mk.in Makefile])
AC_OUTPUT

cat <<SUMMARY

Taut $PACKAGE_VERSION
  prefix         $prefix
  compiler       $CC $CFLAGS
  Slurm plugin   $plugin
SUMMARY
test -n "$PLUGIN_ONLY" || cat <<SUMMARY
  Open MPI       $openmpi
  MPICH ABI      $mpich
  OTF2           $otf2
  CUDA           $cuda
  left out      ${LEFT_OUT_MODULES:- nothing}
  unit tests     $unit_tests
SUMMARY
