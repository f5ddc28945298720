/* `taut --complete WORD...`: what completion.bash offers. */
#ifndef TAUT_COMMANDS_COMPLETION_H
#define TAUT_COMMANDS_COMPLETION_H

#include "tools/commands/command.h"

/*
 * `words` follow `taut` on the line, and the last is being typed; or the last is Slurm's
 * `--tau=SPEC`. The first line says what the shell is to add by itself: nothing, files, directories
 * or programs. Each further line could replace the last word, and ends in a space if it is whole.
 */
void completion_print(const struct command *const *commands, gsize count, char **words);

#endif
