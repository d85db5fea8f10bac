/* A build of cullbench in a process of its own, timing frames on request. Releases must understand
 * each other here: docs/gate-protocol.md gives the protocol, and serve.c is its other end. */
#ifndef CB_GATE_WORKER_H
#define CB_GATE_WORKER_H

#include <stdio.h>

#include "tool/gate/rules.h"
#include "tool/system/process.h"

#define CB_SERVE_GREETING "cullbench-serve 1"
#define CB_SERVE_MAX_FRAMES 64 /* in one request */
#define CB_SERVE_MAX_COLUMNS 32
#define CB_SERVE_MAX_LINE 32768
#define CB_MAX_LAUNCHER_WORDS 16

/* One side of a comparison. */
typedef struct cb_build {
    const char *name; /* for messages */
    const char *program;
    const char *culler; /* NULL, or a spec to run in place of the baseline's */
    bool is_own;        /* the program is this one */
    /* NULL, or the words of a command that starts it, ending with NULL. */
    const char *const *launcher;
} cb_build;

/* What a worker has loaded. */
typedef struct cb_worker_inputs {
    size_t frame_count;
    uint64_t world_hash, path_hash;
} cb_worker_inputs;

/* What it is to load. */
typedef struct cb_worker_task {
    const char *baseline;
    size_t run;
    /* NULL, or the file of the run's scene: a copy of a program cannot find the bundled ones. */
    const char *scene;
} cb_worker_task;

/* All zeroes is a stopped worker. */
typedef struct cb_worker {
    const cb_build *build;
    cb_process *process;
    /* The columns of times that it sends besides ms. */
    char columns[CB_SERVE_MAX_COLUMNS][80];
    size_t column_count;
    char line[CB_SERVE_MAX_LINE];
} cb_worker;

/* Returns while the worker is still loading, so that two can load at once. Every message from here
 * starts with the build's name. */
bool cb_worker_start(cb_worker *worker, const cb_build *build, const cb_worker_task *task,
                     cb_error *error);
/* CB_ERR_UNSUPPORTED means a cullbench that cannot repeat this run. */
bool cb_worker_await(cb_worker *worker, cb_worker_inputs *inputs, cb_error *error);
bool cb_worker_begin_pass(cb_worker *worker, cb_error *error);
/* `ms` gets the `count` times of the frames, then as many for each column. */
bool cb_worker_time_frames(cb_worker *worker, size_t count, double *ms, cb_error *error);

/* What a worker says of itself after its passes. */
typedef struct cb_worker_report {
    double prepare_ms; /* NaN if the build is one that makes no report */
    /* The program's file, then each library that the culler brought in, with tabs between. It lasts
     * until the worker's next answer. */
    char *files;
} cb_worker_report;

/* The last request, since a build that does not know it ends. */
bool cb_worker_ask_report(cb_worker *worker, cb_worker_report *report, cb_error *error);
void cb_worker_stop(cb_worker *worker);

/* The readers of its lines, which they cut up. */
bool cb_worker_parse_greeting(char *line, cb_worker_inputs *inputs);
bool cb_worker_parse_times(char *line, size_t count, double *ms);

/* ---- serve.c ---- */

/* Loads one run of a baseline and answers requests until they end. A failure is sent as an answer,
 * and also returns false. `culler` is NULL, or a spec to use in place of the run's. */
bool cb_serve(const cb_worker_task *task, const char *culler, FILE *requests, FILE *answers);

/* ---- against.c ---- */

/* `builds` are the other one, then this one. A run that either refuses is a finding. A program that
 * cannot be talked to is an error. */
bool cb_check_times_against(const cb_gate_setup *setup, const cb_pair *pair,
                            const cb_build builds[2], const cb_worker_task *task, cb_error *error);

/* ---- other_build.c ---- */

/* CB_ERR_UNSUPPORTED if both sides ran one and the same copy of the code that is to be timed. It
 * cuts up the reports' lists. */
bool cb_sides_differ(const cb_gate_setup *setup, const cb_build *other, cb_worker_report reports[2],
                     cb_error *error);

#endif
