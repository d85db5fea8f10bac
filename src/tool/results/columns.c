#include "tool/results/columns.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"

/* What a run has, of which a column may need any. */
enum { BACKGROUND = 1, EDITS = 2, STREAM = 4, TRUTH = 8, DRAW = 16, SUN = 32, BOXES = 64 };

static unsigned features_of(const cb_settings *settings, const cb_player_facts *player,
                            bool has_edits)
{
    return (player->chain->info->background ? BACKGROUND : 0U) |
           (player->tests_boxes ? BOXES : 0U) | (has_edits || settings->stream ? EDITS : 0U) |
           (settings->stream ? STREAM : 0U) | (settings->truth ? TRUTH : 0U) |
           (settings->draw ? DRAW : 0U) | (settings->sun.on ? SUN : 0U);
}

#define STEP(member)                            \
    {                                           \
        CB_FROM_STEP, offsetof(cb_step, member) \
    }

#define TALLY(member)                             \
    {                                             \
        CB_FROM_TALLY, offsetof(cb_tally, member) \
    }

/* The columns that replay makes. A row here puts one in the CSV, the JSON, its means and the
 * tables. Each source is a uint64_t, in nanoseconds for a time. */
static const struct {
    const char *name;
    cb_column_kind kind;
    unsigned needs; /* all of these */
    cb_column_source source;
} replay_columns[] = {
    {"main_ms", CB_COLUMN_TIME, BACKGROUND, STEP(main_ns)},
    {"update_ms", CB_COLUMN_TIME, EDITS, STEP(update.update_ns)},
    {"boxes_ms", CB_COLUMN_TIME, BOXES, STEP(boxes.ns)},
    {"boxes", CB_COLUMN_UPDATE, BOXES, STEP(boxes.tested)},
    {"boxes_kept", CB_COLUMN_SCORE, BOXES, STEP(boxes.kept)},
    {"shadow_ms", CB_COLUMN_TIME, SUN, STEP(shadow_ns)},
    {"caster_candidates", CB_COLUMN_SCORE, SUN, TALLY(shadow.candidates)},
    {"casters", CB_COLUMN_SCORE, SUN, TALLY(shadow.drawn)},
    {"needed_casters", CB_COLUMN_SCORE, SUN | TRUTH, TALLY(shadow.needed)},
    {"false_caster_culls", CB_COLUMN_SCORE, SUN | TRUTH, TALLY(shadow.lost)},
    {"render_ms", CB_COLUMN_TIME, DRAW, STEP(drawing.render_ns)},
    {"frame_ms", CB_COLUMN_TIME, DRAW, STEP(drawing.frame_ns)},
    {"wrong_pixels", CB_COLUMN_SCORE, DRAW, STEP(drawing.pixels.wrong)},
    {"crack_pixels", CB_COLUMN_SCORE, DRAW, STEP(drawing.pixels.cracks)},
    {"loaded", CB_COLUMN_UPDATE, STREAM, STEP(update.loaded)},
    {"rebuilt", CB_COLUMN_UPDATE, EDITS, STEP(update.rebuilt)},
    {"pending", CB_COLUMN_UPDATE, STREAM, STEP(update.pending)},
    {"discarded", CB_COLUMN_UPDATE, STREAM, STEP(update.discarded)},
    {"unloaded", CB_COLUMN_UPDATE, STREAM, STEP(update.unloaded)},
    {"resident", CB_COLUMN_UPDATE, STREAM, STEP(update.resident)},
    {"held_quads", CB_COLUMN_UPDATE, STREAM, STEP(update.held_quads)},
};

/* A plug-in may name a stage or a counter after a column that replay makes. */
static const char *free_name(cb_run *run, const char *name)
{
    bool taken = cb_is_field(name) || strcmp(name, "lossy") == 0;
    for (size_t i = 0; i < CB_COUNT_OF(replay_columns); i++)
        taken |= strcmp(name, replay_columns[i].name) == 0;
    for (; taken || cb_run_column(run, name); taken = false)
        name = cb_pool_format(&run->pool, "culler_%s", name);
    return name;
}

static void add(cb_run *run, cb_column_source *sources, const char *name, cb_column_kind kind,
                cb_column_source source)
{
    double *values = cb_pool_array(&run->pool, run->frame_count, sizeof *values);
    sources[run->column_count] = source;
    run->columns[run->column_count++] = (cb_column){name, kind, values};
}

const cb_column_source *cb_columns_create(cb_run *run, const cb_player_facts *player,
                                          bool has_edits)
{
    const cb_culler_info *info = player->chain->info;
    cb_pool *pool = &run->pool;
    const size_t most = info->stage_count + info->counter_count + CB_COUNT_OF(replay_columns);
    cb_column_source *sources = cb_pool_array(pool, most, sizeof *sources);
    run->columns = cb_pool_array(pool, most, sizeof *run->columns);
    for (size_t i = 0; i < info->stage_count; i++)
        add(run, sources, free_name(run, cb_pool_format(pool, "%s_ms", info->stages[i])),
            CB_COLUMN_STAGE, (cb_column_source){CB_FROM_STAGES, i});
    for (size_t i = 0; i < info->counter_count; i++)
        add(run, sources, free_name(run, cb_pool_format(pool, "%s", info->counters[i])),
            CB_COLUMN_COUNTER, (cb_column_source){CB_FROM_COUNTERS, i});
    const unsigned features = features_of(&run->settings, player, has_edits);
    /* By kind, as a file gives them back. */
    for (cb_column_kind kind = 0; kind < CB_COLUMN_KINDS; kind++)
        for (size_t i = 0; i < CB_COUNT_OF(replay_columns); i++)
            if (replay_columns[i].kind == kind && (replay_columns[i].needs & ~features) == 0)
                add(run, sources, replay_columns[i].name, replay_columns[i].kind,
                    replay_columns[i].source);
    return sources;
}

uint64_t cb_column_read(const cb_column_source *source, const cb_step *step, const cb_tally *tally)
{
    if (source->from == CB_FROM_STAGES)
        return step->result->stage_ns[source->at];
    if (source->from == CB_FROM_COUNTERS)
        return step->result->counters[source->at];
    const void *holder = source->from == CB_FROM_STEP ? (const void *)step : (const void *)tally;
    assert(holder);
    uint64_t value;
    memcpy(&value, (const char *)holder + source->at, sizeof value);
    return value;
}
