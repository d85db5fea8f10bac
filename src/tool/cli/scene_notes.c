/* What the commands that replay scenes say about them: the lists in --help, and warnings. */
#include <string.h>

#include "base/camera.h"
#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/plan/bundled.h"
#include "tool/plan/cullers.h"
#include "tool/plan/placement.h"
#include "tool/system/program.h"

static const char *value_name(const cb_option *option, cb_pool *pool)
{
    switch (option->type) {
    case CB_OPTION_SWITCH:
        return "on|off";
    case CB_OPTION_INTEGER:
    case CB_OPTION_REAL:
        return cb_pool_format(pool, "%g..%g", option->min, option->max);
    case CB_OPTION_CHOICE:
        return option->choices;
    case CB_OPTION_TEXT:
        break;
    }
    return strcmp(option->key, "file") == 0 ? "FILE" : "TEXT";
}

/* Only a culler that has been created can say. */
static bool is_lossy_by_default(const cb_culler_table *table)
{
    cb_scene *scene = cb_scene_create(
        &(cb_scene_setup){.size = sizeof(cb_scene_setup), .spec = table->name}, NULL);
    const bool lossy = scene && cb_scene_describe(scene)->lossy;
    cb_scene_destroy(scene);
    return lossy;
}

static void list_tables(FILE *out, cb_pool *pool)
{
    const cb_culler_table *table;
    for (size_t i = 0; (table = cb_culler_at(i)); i++) {
        cb_help_entry(
            out,
            cb_pool_format(pool, "%s%s", table->name, is_lossy_by_default(table) ? " (lossy)" : ""),
            table->summary);
        for (const cb_option *option = table->options; option && option->key; option++)
            cb_help_entry(out,
                          cb_pool_format(pool, "  %s=%s", option->key, value_name(option, pool)),
                          option->fallback ? cb_pool_format(pool, "%s (default %s)", option->help,
                                                            option->fallback)
                                           : option->help);
    }
}

void cb_help_cullers(FILE *out)
{
    cb_pool pool = {0};
    fputs("\nCullers and their keys (each also takes isa= and label=):\n", out);
    list_tables(out, &pool);
    cb_help_entry(out, "plugin", "your own culler, with its own keys");
    cb_help_entry(out, "  file=FILE", "the shared library");
    cb_help_entry(out, "command", "your own culler in any language, with its own keys");
    cb_help_entry(out, "  run=PROGRAM", "the program or script that starts it");

    const char *names[CB_MAX_BUNDLED];
    const size_t count = cb_bundled_list(names, &pool);
    if (count > 0)
        fputs("\nBundled scenes:\n", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "  %s\n", names[i]);
    cb_pool_free(&pool);
}

static void warn_of_placement(const cb_scenario *scene, const cb_lens *lens, cb_frame_range frames)
{
    cb_placement placement;
    /* An edit that fails here fails again, with its message, when it is replayed. */
    if (!cb_placement_count(scene, lens, frames, &placement, NULL))
        return;
    const char *name = scene->path_file ? scene->path_file : scene->name;
    const char *advice = "check the path's axes, --convention and --eye-height";
    if (2 * (placement.in_rock + placement.far_outside) <= placement.frames)
        return;
    if (placement.in_rock >= placement.far_outside)
        cb_warn("%s: the eye is inside rock in %zu of %zu frames; %s", name, placement.in_rock,
                placement.frames, advice);
    else
        cb_warn(
            "%s: the eye is far outside the world, with nothing in range, in %zu of %zu frames; %s",
            name, placement.far_outside, placement.frames, advice);
}

/* Not an error, since the same flags may be meant for another of the command's scenes. */
static void warn_of_idle_options(const cb_scenario *scene, const cb_path_texts *texts)
{
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++) {
        const char *name = cb_path_option_list[i].name;
        const bool for_reading = i < CB_PATH_READING_OPTIONS;
        if (texts->values[i] && for_reading == scene->path_generated && strcmp(name, "fps") != 0)
            cb_warn("%s: --%s has no effect on a path that is %s", scene->name, name,
                    scene->path_generated ? "generated" : "not generated");
    }
}

void cb_scenario_warn(const cb_scenario *scene, const cb_settings *settings)
{
    cb_progress_clear();
    if (scene->world_file)
        cb_import_report_print(&scene->report, scene->world_file, stderr);
    if (scene->path.warning[0])
        cb_warn("%s: %s", scene->path_file ? scene->path_file : scene->name, scene->path.warning);
    warn_of_idle_options(scene, &settings->source.path_options);
    if (settings->frames.end > scene->path.frame_count)
        cb_warn("%s: --frames goes past the path, which has frames 0 to %zu", scene->name,
                scene->path.frame_count - 1);
    const cb_lens lens = cb_scenario_lens(scene, settings);
    cb_frame_range frames;
    if (cb_scenario_frames(scene, settings, &frames, NULL))
        warn_of_placement(scene, &lens, frames);
}

/* Whether the scene means its world to stand in empty air, or barely meets the edge: the world is
 * typed in as boxes, the path circles it from outside, or few frames are affected. */
static bool edge_is_harmless(const cb_scenario *scene, const cb_lens *lens,
                             const cb_placement *placement)
{
    return !scene->world_file || strcmp(scene->report.format, "json") == 0 ||
           placement->most_past_edge > lens->distance ||
           10 * placement->past_edge < placement->frames;
}

void cb_scenario_warn_of_edge(const cb_scenario *scene, const cb_settings *settings)
{
    const cb_lens lens = cb_scenario_lens(scene, settings);
    cb_frame_range frames;
    cb_placement placement;
    if (!cb_scenario_frames(scene, settings, &frames, NULL) ||
        !cb_placement_count(scene, &lens, frames, &placement, NULL) ||
        placement.past_edge <= placement.far_outside)
        return;
    const bool distance_was_asked_for =
        settings->lens.distance >= 0 || lens.distance > CB_DEFAULT_LENS.distance;
    if (!distance_was_asked_for && edge_is_harmless(scene, &lens, &placement))
        return;
    cb_warn(
        "%s: at distance %d the range passes the world's edge in %zu of %zu frames, by up to %d "
        "chunk%s; %s is %d by %d chunks, so times and counts may be lower than in a full "
        "range",
        scene->name, lens.distance, placement.past_edge, placement.frames, placement.most_past_edge,
        placement.most_past_edge == 1 ? "" : "s",
        scene->is_part ? "the part in reach" : "the world", placement.width_x, placement.width_z);
}
