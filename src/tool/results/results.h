/* What runs measured. One model serves the tables, the CSV, the JSON in both directions, and the
 * gate. */
#ifndef CB_RESULTS_RESULTS_H
#define CB_RESULTS_RESULTS_H

#include "tool/plan/plan.h"
#include "tool/replay/settle.h"
#include "tool/replay/timer.h"
#include "tool/results/origin.h"
#include "tool/score/truth/truth.h"
#include "tool/text/json.h"

typedef struct cb_frame_record {
    size_t frame;
    double t, ms;
    uint64_t candidates, drawn, culled;
    uint64_t visible_hash;
    uint64_t truly_visible, false_culls; /* 0 without truth */
    uint64_t candidate_quads, drawn_quads, culled_quads;
    uint64_t hidden_quads, hidden_culled_quads; /* of hidden candidates; 0 without truth */
} cb_frame_record;

/* The columns after `frame` that every run has, or every run with truth, in the CSV's order. */
typedef struct cb_frame_field {
    const char *name; /* NULL ends the list */
    enum { CB_FIELD_COUNT, CB_FIELD_REAL, CB_FIELD_HASH, CB_FIELD_PERCENT } type;
    enum { CB_FIELD_ALWAYS, CB_FIELD_TRUTH, CB_FIELD_HIDDEN_QUADS } needs;
    size_t offset;                                   /* in the record, unless it is a percentage */
    double (*percent)(const cb_frame_record *frame); /* which is worked out, and never read back */
} cb_frame_field;

/* Those that come before a run's own columns, and those that come after them. */
extern const cb_frame_field cb_leading_fields[], cb_trailing_fields[];

typedef enum cb_column_kind {
    CB_COLUMN_STAGE,   /* a part of ms; its name ends in _ms */
    CB_COLUMN_COUNTER, /* the culler's work */
    CB_COLUMN_TIME,    /* another time, such as main_ms or update_ms */
    CB_COLUMN_UPDATE,  /* a count of what edits or streaming did */
    CB_COLUMN_SCORE,   /* a count to compare cullers by, which tables show */
} cb_column_kind;

#define CB_COLUMN_KINDS 5
#define CB_MAX_COLUMNS 1280
#define CB_RESULTS_SCHEMA 1

/* For each kind, the JSON key of the list that names a run's columns. */
extern const char *const cb_column_lists[CB_COLUMN_KINDS];

/* A column that only some runs have. */
typedef struct cb_column {
    const char *name; /* as in the CSV */
    cb_column_kind kind;
    double *values; /* one for each frame record */
} cb_column;

typedef struct cb_false_cull {
    size_t frame;
    cb_chunk_pos chunk;
    cb_pixel pixel;
} cb_false_cull;

/* A reference run's time over this one's. Their passes were interleaved. */
typedef struct cb_speedup {
    const char *over; /* the reference's config; NULL if there is no comparison */
    double ratio;     /* of their ms_mean: the figure to show */
    double noise_pct; /* how far noise could move the ratio, either way; 0 for the reference */
    bool within_noise;
} cb_speedup;

/* Against the reference of a run's speed-up: which of the two gives the shorter frame, with cold
 * caches, if drawing costs the same for each quad of the chunks that are kept. */
typedef enum cb_wins { CB_WINS_NEVER, CB_WINS_ALWAYS, CB_WINS_ABOVE, CB_WINS_BELOW } cb_wins;

typedef struct cb_break_even {
    bool shown;     /* it was asked for, and both runs have cold times */
    cb_wins wins;   /* when this run does; a tie is never */
    double quad_ns; /* the cost that it wins above or below; otherwise NaN */
} cb_break_even;

typedef struct cb_function_count {
    const char *name;
    double count; /* its own, and those of what was inlined in it */
} cb_function_count;

typedef struct cb_profile {
    double total;
    cb_function_count *functions; /* the largest first; the smallest are left out */
    size_t function_count;
} cb_profile;

/* What --instructions counts. All zeroes for a run that was not counted. */
typedef struct cb_instructions {
    const char *toolchain; /* all else that decides the counts: compilers, C library and kernels */
    cb_profile frame;      /* the mean of a frame's timed span */
    cb_profile prepare;    /* the whole of a pass's loading, edits and streaming */
} cb_instructions;

#define CB_VIEW_PARTS 4
extern const char *const cb_view_part_names[CB_VIEW_PARTS]; /* by bit */

/* Owns all that it points to, through its pool. */
typedef struct cb_run {
    const char *scene, *config;
    /* Repeats the run as it stands: the lens is filled in, and the label is the config. */
    cb_settings settings;
    unsigned view_given; /* the parts of the view that were options, and not the scene's */
    uint64_t world_hash, path_hash;
    cb_origin origin;
    uint64_t plugin_hashes[CB_MAX_CHAIN];
    size_t plugin_count;
    cb_isa isa_used;      /* of the last link that has kernels */
    const char *renderer; /* with `draw`, the OpenGL driver's name for the device; else NULL */
    bool software_renderer;
    bool gpu_culling; /* so part of its culling is in render_ms, and not in ms */
    const char
        *declared_range; /* the culler's own, as --range takes it, if that was used; or NULL */
    bool lossy;
    bool has_hidden_quads; /* with truth, unless it was read from a file that predates them */
    /* False if counts and visible sets depend on timing: streaming with workers, or a culler whose
     * passes disagreed. */
    bool exact;
    const char *series; /* "ladder", "ablate", "all-opts", "sweep" or NULL */
    size_t order;       /* its place among all the runs of the command, whatever the shard */
    cb_sweep_point sweep;

    cb_frame_record *frames;
    size_t frame_count;
    cb_column *columns;
    size_t column_count;
    cb_pass *passes;
    size_t pass_count;
    int32_t warmup;
    cb_settling settling;        /* after those passes */
    int32_t calibration_version; /* 0 if there was no calibration */
    cb_false_cull *false_culls;  /* in order of frame, then chunk */
    size_t false_cull_count;
    cb_false_cull *false_casters; /* likewise; each pixel shows a point that the chunk shades */
    size_t false_caster_count;
    cb_cold_times cold;
    cb_disturbance disturbance;
    cb_pauses pauses; /* all zeroes unless the culler reports garbage */
    double load_ms, prepare_ms, score_ms;
    uint64_t memory_bytes; /* the most that the culler held; 0 if unknown */
    uint64_t heap_bytes;   /* in its place for a plug-in: see cb_player_facts */
    cb_instructions instructions;
    cb_speedup speedup;
    /* These two only if speedup.over is set: the first with `draw`, and the second without. */
    cb_speedup frame_speedup; /* of frame_ms */
    cb_break_even break_even;
    cb_pool pool;
} cb_run;

/* A percentage of nothing, and all about the truth in a run without it, is NaN. */
typedef struct cb_summary {
    size_t frames;
    double ms_mean, ms_p50, ms_p95, ms_p99, ms_max, ms_cold, ms_cold_p95;
    cb_frame_record total; /* the counts, summed */
    struct {
        double candidates, culled, drawn, truly_visible, candidate_quads, drawn_quads;
        double outside; /* drawn, though not candidates: drawn - (candidates - culled) */
    } per_frame;
    double cull_pct, efficiency_pct, quad_cull_pct, quad_efficiency_pct;
    size_t worst, typical; /* indexes of the slowest frame, and of the one with the median time */
    /* The frames that are slower than the mean, and their share of the time. A culler that reuses
     * work has few, and they take nearly all of it. */
    double slow_frames_pct, slow_ms_pct;
} cb_summary;

bool cb_run_has_field(const cb_run *run, const cb_frame_field *field);
/* Whether a fixed field has this name. */
bool cb_is_field(const char *name);
/* Of any field but a hash. */
double cb_field_value(const cb_frame_field *field, const cb_frame_record *frame);
/* NULL if the run has no such column. */
const cb_column *cb_run_column(const cb_run *run, const char *name);
void cb_run_free(cb_run *run);

/* ---- Figures: every table, export, page and plot shows these, and works out none itself ---- */

cb_summary cb_run_summary(const cb_run *run);
double cb_column_mean(const cb_run *run, const cb_column *column);
/* The same by name, or NaN if the run has no such column. */
double cb_run_mean(const cb_run *run, const char *name);
/* That its timed passes took together. */
double cb_run_seconds(const cb_run *run);
double cb_frame_cull_pct(const cb_frame_record *frame);

/* The counts of a mean frame, rounded so that they still add up: drawn is candidates - culled +
 * outside. Small counts keep a decimal, so that the rate follows from them too. */
typedef struct cb_shown_counts {
    double candidates, culled, outside, drawn, truly_visible;
    int decimals;
} cb_shown_counts;

cb_shown_counts cb_counts_to_show(const cb_summary *summary);

/* Why the run's times cannot be trusted, as the end of a sentence, or NULL. */
const char *cb_run_doubt(const cb_run *run);

/* Sets run->speedup, and frame_speedup or, if it is to be shown, break_even. The reference may be
 * the run itself. */
void cb_run_compare(cb_run *run, const cb_run *reference);

/* "1.62x", "18x slower", or "~1.02x" for a difference that noise could explain. */
#define CB_SPEEDUP_TEXT_SIZE 48
const char *cb_speedup_text(const cb_speedup *speedup, char text[CB_SPEEDUP_TEXT_SIZE]);

/* Of runs with these summaries, the one that gives the shortest cold frame when a quad costs just
 * over *quad_ns to draw. Raises *quad_ns to the cost at which another takes over, or to infinity.
 */
size_t cb_cheapest_run(const cb_summary *summaries, size_t count, double *quad_ns);

/* "llvmpipe (LLVM 15.0.6, 256 bits), a software renderer", or NULL if the run was not drawn. */
const char *cb_renderer_text(const cb_run *run, cb_pool *pool);

/* ---- Lists of runs ---- */

/* All zeroes is empty. */
typedef struct cb_results {
    cb_run *runs;
    size_t count, capacity;
    cb_shard shard;
    double budget_ms; /* by which the runs are ranked; 0 if there is none */
    /* A hash table by scene and config, of one more than each run's index. */
    size_t *slots;
    size_t slot_count;
} cb_results;

/* Moves the run in and zeroes *run. */
void cb_results_add(cb_results *results, cb_run *run);
/* NULL if there is none. */
const cb_run *cb_results_find(const cb_results *results, const char *scene, const char *config);
/* Puts the runs in the order of their `order`. */
void cb_results_sort(cb_results *results);
void cb_results_free(cb_results *results);

/* ---- JSON ---- */

/* Fill empty results from the JSON of run, compare, merge or check. Unknown keys are ignored, and
 * the names of inputs are made usable from the current folder. Messages name the file. */
bool cb_results_read(cb_results *results, const char *file, cb_error *error);
bool cb_results_parse(cb_results *results, const char *file, const void *bytes, size_t size,
                      cb_error *error);
/* Their first step: rewrites a parsed file as this release would have written it. What is malformed
 * is left for the reader to refuse. */
void cb_results_migrate(cJSON *root);

/* Adds members to the top object. */
typedef void cb_json_extra(cb_json_writer *json, const void *context);

/* `file` is where the stream will end up: inputs are named relative to it, or to the current folder
 * for "-". `extra` may be NULL. */
void cb_results_write_json(const cb_results *results, FILE *stream, const char *file,
                           cb_json_extra *extra, const void *context);

/* One line of --visible. `run` is NULL, or names the scene and config where there are several. */
void cb_visible_write(FILE *stream, const cb_run *run, size_t frame, const cb_pos_list *drawn,
                      const cb_pos_list *casters);

#endif
