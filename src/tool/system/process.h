/* Another program, spoken to through its standard input and output. It shares this one's standard
 * error. It and all that it starts are killed when this program ends, in whatever way. Start
 * processes from one thread only. */
#ifndef CB_SYSTEM_PROCESS_H
#define CB_SYSTEM_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cb_process cb_process;

/* `arguments` ends with NULL and starts with the program, which is sought on PATH if it is a bare
 * name. NULL on failure, with errno set: ENOEXEC for a file that is not a program. */
cb_process *cb_process_start(const char *const *arguments);
/* The same in another working folder. The program's name must be absolute. */
cb_process *cb_process_start_in(const char *folder, const char *const *arguments);

/* False if the process no longer reads its input. */
bool cb_process_write(cb_process *process, const void *data, size_t size);
/* The same, but also false if it takes nothing for that long. On Windows the pipe holds 4 MiB, and
 * a write that does not fit waits for ever. */
bool cb_process_write_within(cb_process *process, const void *data, size_t size,
                             int32_t timeout_ms);
/* It reads the end of its input next. */
void cb_process_close_input(cb_process *process);

typedef enum cb_process_read_result {
    CB_PROCESS_DATA,
    CB_PROCESS_TIMED_OUT,
    CB_PROCESS_CLOSED, /* it has ended, or closed its output */
} cb_process_read_result;

/* Waits for at least one byte, and adds the number read to *size. */
cb_process_read_result cb_process_read(cb_process *process, void *buffer, size_t capacity,
                                       size_t *size, int32_t timeout_ms);

/* Keeps its first thread on one processor, or lets it run wherever this thread may if `cpu` is
 * negative. On Linux, threads that it starts later inherit that. False if it cannot be done. */
bool cb_process_pin(cb_process *process, int32_t cpu);

typedef struct cb_process_end {
    int exit_code;  /* -1 unless it exited by itself */
    char crash[64]; /* such as "Segmentation fault"; empty unless it crashed */
} cb_process_end;

/* Kills the process if it still runs, and frees it. Accepts NULL. */
cb_process_end cb_process_stop(cb_process *process);

/* Runs a program on this one's own standard streams, and waits for it. False if it cannot be
 * started, with errno set: ENOENT if there is no such program. */
bool cb_process_run(const char *const *arguments, cb_process_end *end);

#endif
