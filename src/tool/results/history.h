/* Each run's figures over the commits of many results files, and where they changed.
 *
 *     cb_commit_history_add for each file, cb_commit_history_analyse once, cb_commit_history_free
 */
#ifndef CB_RESULTS_HISTORY_H
#define CB_RESULTS_HISTORY_H

#include "tool/results/results.h"

typedef enum cb_figure_index {
    CB_FIGURE_MS_MEAN,
    CB_FIGURE_MS_P95,
    CB_FIGURE_MS_COLD,
    CB_FIGURE_INSTRUCTIONS,
    CB_FIGURE_CULL_PCT,
    CB_FIGURE_FALSE_CULLS,
    CB_FIGURE_PREPARE_MS,
    CB_FIGURE_MEMORY_BYTES,
    CB_FIGURES
} cb_figure_index;

typedef struct cb_figure {
    const char *name; /* as in a summary */
    const char *title;
    /* The least change that is marked: in percent if `relative`, or else in the figure's unit. */
    double least;
    bool relative, is_time, more_is_better;
} cb_figure;

extern const cb_figure cb_figures[CB_FIGURES];

/* One file's run. */
typedef struct cb_history_point {
    const char *file;
    const char *label; /* the short commit, with "+" if it was modified, or else the file's name */
    size_t order;      /* of the file, as given */
    cb_revision revision;
    const char *plugins;       /* the starts of their hashes; "" if it has none */
    double values[CB_FIGURES]; /* NaN where the run lacks one */
    double calibration_ms;     /* NaN if there was none */
    double pass_noise;         /* the standard error of its time, as a share of it */
    /* Figures can be compared only between points that agree in the first of these; times also need
     * the second, and instructions the third. */
    const char *work, *timing, *counting;
    const char *cpu;
} cb_history_point;

typedef enum cb_mark_kind { CB_MARK_STEP, CB_MARK_DRIFT, CB_MARK_BREAK } cb_mark_kind;

typedef struct cb_mark {
    cb_mark_kind kind;
    cb_figure_index figure;
    size_t from, to; /* points: the last at the old level, and the first at the new */
    double change;   /* as cb_figure.least; 0 for a break */
    bool worse;
    const char *text; /* "step +12.0%", or the reason for a break */
} cb_mark;

/* One scene and config. */
typedef struct cb_series {
    const char *scene, *config;
    cb_history_point *points; /* oldest first, once analysed */
    size_t count, capacity;
    cb_mark *marks; /* by figure, then by place */
    size_t mark_count;
    bool scaled; /* its times are, by the calibration, to the machine as it was at the last point */
} cb_series;

/* All zeroes is empty. */
typedef struct cb_commit_history {
    cb_series *series;
    size_t count, capacity, file_count;
    cb_pool pool;
} cb_commit_history;

/* Keeps the figures only, so the results may then be freed. */
void cb_commit_history_add(cb_commit_history *history, const cb_results *results, const char *file);
void cb_commit_history_analyse(cb_commit_history *history);
void cb_commit_history_free(cb_commit_history *history);

/* Whether any point has the figure. */
bool cb_series_has(const cb_series *series, cb_figure_index figure);

void cb_commit_history_write_json(const cb_commit_history *history, FILE *stream);

#endif
