"""Writes one of the MPI probe's generated files, from functions.txt, to standard output.

Usage: generate.py TABLE functions.h|stubs.c|wrappers.c
"""

import sys
from typing import Callable, Dict, Iterator, List, NamedTuple

# Anything only passed on is a `word`: every MPI argument is an integer or a pointer, and has a
# register or a stack slot to itself.
TYPES = {
    "int": "count in_count peer source root tag in_tag length level",
    "int *": "flag index done",
    "const char *": "label",
    "const int *": "counts in_counts",
    "const void *": "buffer",
    "MPI_Comm": "comm",
    "MPI_Comm *": "made",
    "MPI_Datatype": "type in_type",
    "const MPI_Datatype *": "types in_types",
    "MPI_Message *": "message",
    "MPI_Op": "op",
    "MPI_Request": "handle",
    "MPI_Request *": "request",
    "MPI_Status *": "status",
}
TYPE_OF = {name: c_type for c_type, names in TYPES.items() for name in names.split()}
LARGE_TYPE_OF = {
    **TYPE_OF,
    **dict.fromkeys(["count", "in_count"], "MPI_Count"),
    **dict.fromkeys(["counts", "in_counts"], "const MPI_Count *"),
}


class Function(NamedTuple):
    name: str
    parameters: List[str]
    group: str
    enter: str
    leave: str
    first: str


def parse_parameters(text: str) -> List[str]:
    names: List[str] = []
    for item in text.split():
        if item.startswith("_"):
            names += [f"a{len(names) + i}" for i in range(int(item[1:] or 1))]
        elif item in TYPE_OF:
            names.append(item)
        else:
            sys.exit(f"generate.py: the parameter '{item}' has no type")
    return names


def nonblocking(collective: Function) -> Function:
    return collective._replace(
        name="I" + collective.name.lower(),
        parameters=collective.parameters + ["request"],
        enter=collective.enter.replace("ENTER_", "ENTER_START_"),
        leave=collective.leave.replace("NULL", "request"),
    )


def persistent(collective: Function) -> Function:
    return collective._replace(
        name=collective.name + "_init",
        parameters=collective.parameters + ["info", "request"],
        enter="enter_plain()",
        leave=collective.enter.replace("ENTER_COLLECTIVE(", "LEAVE_COLLECTIVE_INIT(request, "),
    )


def forms_of(function: Function, has_large_form: bool) -> Iterator[Function]:
    forms = [function]
    if function.group == "collective":
        forms += [nonblocking(function), persistent(function)]
    yield from forms
    if has_large_form:
        yield from (form._replace(name=form.name + "_c") for form in forms)


def parse_table(path: str) -> Iterator[Function]:
    with open(path, encoding="ascii") as table:
        lines = [line.strip() for line in table if line.strip() and not line.startswith("#")]
    for line in lines:
        if line.startswith("="):
            group, enter, leave, *first = (part.strip() for part in line[1:].split("|"))
            continue
        names, parameters = line.split(":")
        for name in names.split():
            function = Function(
                name.rstrip("*"), parse_parameters(parameters), group, enter, leave, "".join(first)
            )
            yield from forms_of(function, name.endswith("*"))


def functions_header(functions: List[Function]) -> Iterator[str]:
    yield "#ifndef TAUT_GENERATED_MPI_FUNCTIONS_H\n#define TAUT_GENERATED_MPI_FUNCTIONS_H"
    yield "enum taut_mpi_function {"
    yield from (f"    TAUT_MPI_{function.name}," for function in functions)
    yield "    TAUT_MPI_FUNCTION_COUNT\n};"
    yield "#define TAUT_MPI_REGION_NAMES \\"
    yield from (f'    "mpi-{f.group}\\0MPI_{f.name}\\0" \\' for f in functions)
    yield '    ""\n#endif'


def stub(function: Function, prefix: str, level: str) -> str:
    declared = ", ".join(f"word {name}" for name in function.parameters) or "void"
    passed = ", ".join(function.parameters)
    name = f"{prefix}_{function.name}"
    return f"""
__attribute__((cold, noinline)) static int first_{name}({declared})
{{
    return ((int (*)({declared}))taut_mpi_bind({level}, TAUT_MPI_{function.name}))({passed});
}}

TAUT_EXPORT int {name}({declared})
{{
    taut_mpi_code target = taut_mpi_target({level}, TAUT_MPI_{function.name});

    return target ? ((int (*)({declared}))target)({passed}) : first_{name}({passed});
}}"""


def stubs(functions: List[Function]) -> Iterator[str]:
    yield '#include "runtime/probes/mpi/front.h"'
    for function in functions:
        yield stub(function, "MPI", "TAUT_MPI_OUTER")
        yield stub(function, "PMPI", "TAUT_MPI_INNER")


def with_call(step: str) -> str:
    return step.replace("(", "(&call, ", 1).replace(", )", ")")


def wrapper(function: Function) -> str:
    type_of = LARGE_TYPE_OF if function.name.endswith("_c") else TYPE_OF
    declared = ", ".join(f"{type_of.get(name, 'word')} {name}" for name in function.parameters)
    real = "((int (*)({}))taut_mpi_backend.real[TAUT_MPI_{}])({})".format(
        declared or "void", function.name, ", ".join(function.parameters)
    )
    is_message = function.group == "point-to-point" and "comm" in function.parameters
    unseen = "unseen_message(TAUT_RETURN_SLOT, comm)" if is_message else ""
    return f"""
static int wrap_{function.name}({declared or "void"})
{{
    struct mpi_call call;
    MPI_Status own_status;

    {function.first};
    if (!call_claim(&call, TAUT_MPI_{function.name}, CALL_SITE, TAUT_RETURN_SLOT, &own_status)) {{
        {unseen};
        return {real};
    }}
    {with_call(function.enter)};
    if (!call_stop(&call, {real}, TAUT_RETURN_SLOT))
        return call.result;
    {with_call(function.leave)};
    return call_release(&call);
}}"""


def wrappers(functions: List[Function]) -> Iterator[str]:
    yield '#include "runtime/probes/mpi/backend/steps.h"'
    yield from map(wrapper, functions)
    yield "\nstruct taut_mpi_backend taut_mpi_backend = {.wrappers = {"
    yield from (f"    (taut_mpi_code)wrap_{function.name}," for function in functions)
    yield "}};"


OUTPUTS: Dict[str, Callable[[List[Function]], Iterator[str]]] = {
    "functions.h": functions_header,
    "stubs.c": stubs,
    "wrappers.c": wrappers,
}


def main() -> None:
    table, output = sys.argv[1:]
    print("/* Generated from functions.txt. */")
    print("\n".join(OUTPUTS[output](list(parse_table(table)))))


if __name__ == "__main__":
    main()
