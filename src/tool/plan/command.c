#include "tool/plan/command.h"

#include "base/cpu.h"
#include "tool/plan/run_names.h"
#include "tool/system/program.h"
#include "tool/text/text.h"

typedef struct line {
    const char *text;
    cb_pool *pool;
} line;

static const char *quoted(const char *word, cb_pool *pool)
{
    return cb_pool_adopt(pool, cb_shell_quote(word));
}

static void add_flag(line *self, const char *name)
{
    self->text = cb_pool_format(self->pool, "%s%s--%s", self->text, *self->text ? " " : "", name);
}

/* Nothing for a NULL value. */
static void add_option(line *self, const char *name, const char *value)
{
    if (!value)
        return;
    add_flag(self, name);
    self->text = cb_pool_format(self->pool, "%s%c%s", self->text, value[0] == '-' ? '=' : ' ',
                                quoted(value, self->pool));
}

static void add_number(line *self, const char *name, double value)
{
    char text[CB_REAL_TEXT_SIZE];
    add_option(self, name, cb_format_real(value, text));
}

static void add_source(line *self, const cb_source *source)
{
    if (source->scene)
        self->text = cb_pool_format(self->pool, "%s%s", source->scene[0] == '-' ? "./" : "",
                                    quoted(source->scene, self->pool));
    add_option(self, "world", source->world);
    add_option(self, "path", source->path);
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++) {
        const char *value = cb_import_option_get(&source->import, i);
        if (cb_import_option_list[i].value_name)
            add_option(self, cb_import_option_list[i].name, value);
        else if (value)
            add_flag(self, cb_import_option_list[i].name);
    }
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++)
        add_option(self, cb_path_option_list[i].name, source->path_options.values[i]);
}

static void add_view(line *self, const cb_settings *settings)
{
    const cb_lens *lens = &settings->lens;
    if (cb_settings_over_path(settings) & CB_VIEW_DISTANCE)
        add_number(self, "distance", lens->distance);
    if (cb_settings_over_path(settings) & CB_VIEW_FOV)
        add_number(self, "fov", lens->fov);
    if (lens->width_px > 0)
        add_option(self, "screen",
                   cb_pool_format(self->pool, "%dx%d", lens->width_px, lens->height_px));
}

const char *cb_settings_arguments(const cb_settings *settings, const char *folder, cb_pool *pool)
{
    const cb_settings own =
        cb_settings_copy(settings, folder ? CB_FILES_TO_FOLDER : CB_FILES_KEPT, folder, pool);
    line self = {"", pool};
    add_source(&self, &own.source);
    add_view(&self, &own);
    add_option(&self, "culler", own.culler);
    add_option(&self, "opts", own.opts);
    if (own.isa != CB_ISA_AUTO)
        add_option(&self, "isa", cb_isa_name(own.isa));
    if (own.streaming.mesher != CB_DEFAULT_STREAM_SETTINGS.mesher)
        add_option(&self, "mesher", cb_mesher_name(own.streaming.mesher));
    if (own.stream) {
        add_flag(&self, "stream");
        if (own.preload)
            add_flag(&self, "preload");
        add_number(&self, "workers", own.streaming.workers);
        if (own.streaming.arrivals)
            add_number(&self, "arrivals", own.streaming.arrivals);
        if (own.streaming.rebuilds)
            add_number(&self, "rebuilds", own.streaming.rebuilds);
    }
    for (const cb_setting *setting = cb_setting_list; setting->name; setting++) {
        const char *text = setting->for_render ? cb_setting_given(setting, &own, pool) : NULL;
        if (setting->value_name)
            add_option(&self, setting->name, text);
        else if (text)
            add_flag(&self, setting->name);
    }
    return self.text;
}

const char *cb_render_arguments(const cb_settings *settings, const char *folder, cb_pool *pool)
{
    line self = {cb_settings_arguments(settings, folder, pool), pool};
    if (settings->frames.first > 0)
        add_number(&self, "from", (double)settings->frames.first);
    if (settings->frames.step > 1)
        add_number(&self, "step", (double)settings->frames.step);
    return self.text;
}
