#!/usr/bin/env bats
# What the preloaded library and its backends cover, need and export.

bats_require_minimum_version 1.5.0

FRONT=$PREFIX/lib/taut/libtaut.so
BACKENDS=("$PREFIX"/lib/taut/mpi-*.so)
WRAPPERS=("$PREFIX"/lib/taut/{io,heap}.so)

# What functions.txt says that it leaves to MPI itself.
LEFT_OUT='^MPI_(Wtime|Wtick|Aint_add|Aint_diff|[A-Za-z]+_(c2f|f2c|c2f08|f082c|f2f08|f082f)|T_.*) '

# Each PMPI function in the C on standard input, as its MPI name and its number of parameters.
prototypes() {
    tr '\n' ' ' | grep -oE '\bPMPI_\w+ *\([^()]*\)' | sed 's/, *\.\.\.//; s/( *void *)/()/' |
        awk -F '[ (]' '{ print substr($1, 2), /\(\)/ ? 0 : gsub(",", ",") + 1 }' | sort -u
}

# symbols FILE OPTION...: dynamic ones, as NAME or NAME@VERSION.
symbols() {
    nm --dynamic "${@:2}" "$1" | awk '$(NF - 1) != "w" { print $NF }'
}

needed_by() {
    objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }' |
        grep -Ev '^(ld-linux|libdl\.|libpthread\.)' | sort | xargs
}

@test "functions.txt has every function of both MPIs' mpi.h, with the right number of parameters" {
    probe=$CHECKOUT/runtime/probes/mpi
    declared=$(for compiler in mpicc.openmpi mpicc.mpich; do
        "$compiler" -E -DOMPI_OMIT_MPI1_COMPAT_DECLS=0 -std=c99 -include mpi.h -x c /dev/null
    done | prototypes | grep -Ev "$LEFT_OUT" | grep -v "^MPI_Pcontrol ") # which is variadic
    (($(wc -l <<<"$declared") > 500))
    wrapped=$(python3 "$probe/generate.py" "$probe/functions.txt" stubs.c | prototypes)
    run -1 grep -vxF "$wrapped" <<<"$declared"
}

@test "the libraries need libc alone" {
    [[ $(needed_by "$FRONT") == libc.so.6 ]]
    for backend in "${BACKENDS[@]}" "${WRAPPERS[@]}"; do
        [[ $(needed_by "$backend") == "libc.so.6 libtaut.so" ]]
    done
}

# libc keeps every version that a function has had. The stat family was inline before 2.33.
@test "they call no function that glibc 2.28 lacks" {
    libc=$(ldd "$FRONT" | awk '$1 == "libc.so.6" { print $3 }')
    loader=$(ldd "$FRONT" | awk '$1 ~ /ld-linux/ { print $1 }')
    old=$({ symbols "$libc" --defined-only && symbols "$loader" --defined-only; } |
        grep -E '@GLIBC_2\.(1?[0-9]|2[0-8])(\.|$)' | cut -d@ -f1)
    for library in "$FRONT" "${BACKENDS[@]}" "${WRAPPERS[@]}"; do
        run -0 symbols "$library" --undefined-only
        called=$(sed -E 's/@.*//; s/^__isoc23_//; /^(taut_|[fl]?stat(at)?$)/d' <<<"$output")
        run -1 grep -vxF "$old" <<<"$called"
    done
}

@test "they export only MPI's names, Taut's own and its hooks into other libraries" {
    run -0 symbols "$FRONT" --defined-only
    [[ $output == *PMPI_Send* ]]
    hooks=('P?MPI_' taut_ '(wait(|pid|id|3|4)|_[eE]xit|__asan_default_options|dlsym|dlclose)$'
        '(pthread|thrd|cnd|mtx)_' 'sem_wait$' GOMP_ omp_set_ 'ompt_start_tool$' '_?starpu_'
        '(shmem_\w+|start_pes)@TAUT_UNUSED$'
        '(GLIBC|OMP)_[0-9]' TAUT_UNUSED __cyg_profile_func_ '(__longjmp_chk|(_|sig)?longjmp)$'
        'nccl[A-Z]' 'cupti(Subscribe|Activity)'
        'cl[A-Z]' OPENCL_ 'acc_register_library$' ps_tool_ '(getenv|puts|unshare|setns)$'
        '(set(|e|re|res)[ug]id|(set|init)groups|prctl|seccomp_load|fopen64)$')
    run -1 grep -Evf <(printf '^%s\n' "${hooks[@]}") <<<"$output"
    for backend in "${BACKENDS[@]}"; do
        run -0 symbols "$backend" --defined-only
        run -1 grep -v '^taut_' <<<"$output"
    done
}

# Any other would make a program think that it has a function which leads nowhere.
@test "the wrappers of I/O and the heap export only what libc or libstdc++ has" {
    real=$(for name in libc.so.6 libstdc++.so.6; do
        symbols "$(gcc -print-file-name="$name")" --defined-only
    done | cut -d@ -f1)
    for library in "${WRAPPERS[@]}"; do
        run -0 symbols "$library" --defined-only
        run -1 grep -vxFf <(echo "$real") <<<"$output"
    done
}
