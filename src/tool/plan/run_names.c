#include "tool/plan/run_names.h"

#include <string.h>

#include "base/cpu.h"
#include "tool/plan/bundled.h"
#include "tool/plan/spec_text.h"
#include "tool/plan/switches.h"
#include "tool/system/file_name.h"
#include "tool/text/text.h"

/* ---- Files ---- */

/* Without a current folder a name has no other form, and stays as it was given. */
static const char *or_given(char *name, const char *given, cb_pool *pool)
{
    return name ? cb_pool_adopt(pool, name) : cb_pool_copy(pool, given);
}

const char *cb_folder_of(const char *file, cb_pool *pool)
{
    return cb_pool_adopt(pool, cb_path_folder(file));
}

const char *cb_last_name(const char *file, cb_pool *pool)
{
    return cb_path_name(or_given(cb_path_absolute(file), file, pool));
}

static const char *relative_name(const char *file, const char *folder, cb_pool *pool)
{
    const char *name = or_given(cb_path_relative(file, folder), file, pool);
    /* A bare word could be taken for a bundled scene or a kind of path, and a dash for an option.
     */
    return name[0] == '-' || !strpbrk(name, "./") ? cb_pool_format(pool, "./%s", name) : name;
}

static const char *relocate(const char *file, cb_relocation relocation, const char *folder,
                            cb_pool *pool)
{
    if (file && relocation == CB_FILES_TO_FOLDER)
        return relative_name(file, folder, pool);
    if (!file || relocation == CB_FILES_KEPT)
        return cb_pool_copy(pool, file);
    const bool here = strcmp(folder, ".") == 0;
    return here ? cb_pool_format(pool, "%s", file)
                : cb_pool_adopt(pool, cb_path_join(folder, file));
}

/* ---- Specs ---- */

/* The last part of a file's name. Many programs are called "run", so that keeps its folder. */
static const char *short_name(const char *file)
{
    const char *name = cb_path_name(file);
    if (strcmp(name, "run") != 0 || name - file < 2 || name[-2] == '.')
        return name;
    for (name--; name > file && name[-1] != '/' && name[-1] != '\\';)
        name--;
    return name;
}

/* With no folder, each file gets its short name. */
static const char *relocate_spec(const char *spec, cb_relocation relocation, const char *folder,
                                 cb_pool *pool)
{
    const char *done = "";
    const char *rest = spec;
    int files = 0; /* a spec that can be opened has at most two for each link */
    for (cb_link_text link = {0}; cb_next_link(spec, &link);) {
        for (cb_pair_text pair = {0}; cb_next_pair(link.pairs, link.end, &pair);) {
            if (!cb_pair_names_file(&link, &pair) || ++files > 2 * CB_MAX_CHAIN)
                continue;
            const char *file =
                cb_pool_format(pool, "%.*s", (int)(pair.end - pair.value), pair.value);
            file = folder ? relocate(file, relocation, folder, pool) : short_name(file);
            done = cb_pool_format(pool, "%s%.*s%s", done, (int)(pair.value - rest), rest, file);
            rest = pair.end;
        }
    }
    return cb_pool_format(pool, "%s%s", done, rest);
}

void cb_settings_take_label(cb_settings *settings, cb_pool *pool)
{
    cb_spec_pair pair = {.end = settings->culler};
    for (int labels = 0; labels < CB_MAX_CHAIN && cb_spec_next_pair(&pair, "label"); labels++) {
        settings->label = cb_pool_format(pool, "%.*s", (int)(pair.end - pair.value), pair.value);
        const int more = *pair.end == ',';
        settings->culler =
            cb_pool_format(pool, "%.*s%s", (int)(pair.start - settings->culler) + more,
                           settings->culler, pair.end + more);
        pair = (cb_spec_pair){.end = settings->culler};
    }
}

/* ---- Settings ---- */

cb_settings cb_settings_copy(const cb_settings *settings, cb_relocation relocation,
                             const char *folder, cb_pool *pool)
{
    cb_settings copy = *settings;
    cb_source *source = &copy.source;
    cb_path_kind kind;
    const bool bundled = source->scene && cb_scenario_is_bundled(source->scene);
    const bool generated = source->path && cb_path_kind_parse(source->path, &kind);
    source->scene = relocate(source->scene, bundled ? CB_FILES_KEPT : relocation, folder, pool);
    source->world = relocate(source->world, relocation, folder, pool);
    source->path = relocate(source->path, generated ? CB_FILES_KEPT : relocation, folder, pool);
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++) {
        const cb_relocation own = cb_import_option_list[i].is_file ? relocation : CB_FILES_KEPT;
        const char *text = cb_import_option_get(&source->import, i);
        cb_import_option_set(&source->import, i, relocate(text, own, folder, pool));
    }
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++)
        source->path_options.values[i] = cb_pool_copy(pool, source->path_options.values[i]);
    copy.culler = relocate_spec(copy.culler, relocation, folder ? folder : ".", pool);
    copy.opts = cb_pool_copy(pool, copy.opts);
    copy.label = cb_pool_copy(pool, copy.label);
    return copy;
}

static const char *describe_switches(const char *name, const cb_settings *settings, cb_pool *pool)
{
    if (!settings->opts)
        return name;
    const cb_switches switches = cb_switches_of(settings->culler, pool);
    const uint64_t off = cb_switches_off(&switches, settings->opts);
    for (int i = 0; i < switches.count; i++)
        if (off == (uint64_t)1 << i)
            return cb_pool_format(pool, "%s no-%s", name, switches.names[i]);
    return off ? cb_pool_format(pool, "%s opts=%s", name, cb_switches_format(&switches, off, pool))
               : name;
}

static const char *describe_streaming(const char *name, const cb_settings *settings, cb_pool *pool)
{
    const cb_stream_settings *own = &settings->streaming;
    const cb_stream_settings usual = CB_DEFAULT_STREAM_SETTINGS;
    name = cb_pool_format(pool, "%s stream%s", name, settings->preload ? " preload" : "");
    if (own->workers != usual.workers)
        name = cb_pool_format(pool, "%s workers=%d", name, own->workers);
    if (own->arrivals != usual.arrivals)
        name = cb_pool_format(pool, "%s arrivals=%d", name, own->arrivals);
    if (own->rebuilds != usual.rebuilds)
        name = cb_pool_format(pool, "%s rebuilds=%d", name, own->rebuilds);
    return name;
}

const char *cb_settings_describe(const cb_settings *settings, cb_pool *pool)
{
    char number[CB_REAL_TEXT_SIZE];
    const char *name = relocate_spec(settings->culler, CB_FILES_KEPT, NULL, pool);
    name = describe_switches(name, settings, pool);
    if (settings->isa != CB_ISA_AUTO &&
        !cb_spec_next_pair(&(cb_spec_pair){.end = settings->culler}, "isa"))
        name = cb_pool_format(pool, "%s isa=%s", name, cb_isa_name(settings->isa));
    if (settings->lens.distance >= 0)
        name = cb_pool_format(pool, "%s distance=%d", name, settings->lens.distance);
    if (settings->lens.fov > 0)
        name = cb_pool_format(pool, "%s fov=%s", name, cb_format_real(settings->lens.fov, number));
    if (settings->streaming.mesher != CB_DEFAULT_STREAM_SETTINGS.mesher)
        name =
            cb_pool_format(pool, "%s mesher=%s", name, cb_mesher_name(settings->streaming.mesher));
    for (const cb_setting *setting = cb_setting_list; setting->name; setting++) {
        const char *text = cb_setting_given(setting, settings, pool);
        if (text && !setting->unnamed)
            name = cb_pool_format(pool, "%s %s%s%s", name, setting->name, *text ? "=" : "", text);
    }
    return settings->stream ? describe_streaming(name, settings, pool) : name;
}

const char *cb_option_key(const char *name, cb_pool *pool)
{
    char *key = cb_pool_copy(pool, name);
    for (char *at = key; *at; at++)
        *at = *at == '-' ? '_' : *at;
    return key;
}
