/* Where this program is installed. */
#ifndef TAUT_TOOLS_INSTALLATION_H
#define TAUT_TOOLS_INSTALLATION_H

/* The path of `relative` under the prefix, found from the program's own location. Free it. */
char *installation_path(const char *relative);

#endif
