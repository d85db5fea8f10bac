/* command:run=PROGRAM, a culler in a process of its own behind an ordinary table. */
#ifndef CB_REPLAY_COMMAND_COMMAND_H
#define CB_REPLAY_COMMAND_COMMAND_H

#include "tool/plan/cullers.h"

/* For cb_table_loader_register. Its cullers are for the main thread, but for prepare and discard.
 */
extern const cb_table_loader cb_command_loader;

/* Ends the processes that wait for another scene, and removes their folders. */
void cb_commands_end(void);

#endif
