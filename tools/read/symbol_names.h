/* Linkers' names for functions, as short names for people. */
#ifndef TAUT_READ_SYMBOL_NAMES_H
#define TAUT_READ_SYMBOL_NAMES_H

/*
 * A C++ name loses its return type, its parameters and long template arguments; a Fortran module's
 * procedure becomes "module::procedure"; a compiler's copy of a function, as "solve.constprop.0",
 * is named after the original. Free it.
 */
char *symbol_name_readable(const char *symbol);

/* The same for a C or C++ signature that is not mangled. */
char *symbol_name_shorten(const char *name);

#endif
