#include "tool/paths/path.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/text/text.h"

static void put_cell(FILE *file, double value)
{
    char text[CB_REAL_TEXT_SIZE];
    fprintf(file, ",%s", cb_format_real(value, text));
}

static void write_csv(const cb_path *path, FILE *file)
{
    bool has_roll = false, has_fov = false, has_distance = false;
    for (size_t i = 0; i < path->frame_count; i++) {
        has_roll |= path->frames[i].pose.roll != 0;
        has_fov |= path->frames[i].fov != 0;
        has_distance |= path->frames[i].distance >= 0;
    }
    fprintf(file, "t,x,y,z,yaw,pitch%s%s%s\n", has_roll ? ",roll" : "", has_fov ? ",fov" : "",
            has_distance ? ",distance" : "");
    for (size_t i = 0; i < path->frame_count && !ferror(file); i++) {
        const cb_frame *frame = &path->frames[i];
        const cb_pose *p = &frame->pose;
        const double values[] = {p->x, p->y, p->z, p->yaw, p->pitch, p->roll};
        char text[CB_REAL_TEXT_SIZE];
        fputs(cb_format_real(frame->t, text), file);
        for (int j = 0; j < 5 + has_roll; j++)
            put_cell(file, values[j]);
        if (frame->fov != 0)
            put_cell(file, frame->fov);
        else if (has_fov)
            putc(',', file);
        if (frame->distance >= 0)
            put_cell(file, frame->distance);
        else if (has_distance)
            putc(',', file);
        putc('\n', file);
    }
}

static void put_chunk(cb_json_writer *json, const cb_chunk_text *text)
{
    cb_json_put_node(json, "at", text->pos);
    cb_json_put_string(json, "runs", text->runs);
    if (text->has_entity)
        cb_json_put_bool(json, "entity", true);
    if (!text->has_models)
        return;
    cb_json_begin_object(json, "models", CB_JSON_ONE_LINE);
    cb_json_put_reals(json, "min", text->models.min, 3);
    cb_json_put_reals(json, "max", text->models.max, 3);
    cb_json_end_object(json);
}

static void put_box(cb_json_writer *json, const cb_path_edit *edit)
{
    cb_json_put_string(json, "block", edit->name);
    if (edit->has_class)
        cb_json_put_string(json, "class", cb_class_name(edit->block_class));
    cb_json_put_integers(json, "min", edit->box.min, 3);
    cb_json_put_integers(json, "max", edit->box.max, 3);
}

static void put_edits(cb_json_writer *json, const cb_path_edit *edits, size_t count)
{
    cb_json_begin_array(json, "edits", CB_JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++) {
        cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
        if (edits[i].text.runs)
            put_chunk(json, &edits[i].text);
        else
            put_box(json, &edits[i]);
        cb_json_end_object(json);
    }
    cb_json_end_array(json);
}

static void put_frame(cb_json_writer *json, const cb_path *path, const cb_frame *frame)
{
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    cb_json_put_real(json, "t", frame->t);
    cb_json_put_real(json, "x", frame->pose.x);
    cb_json_put_real(json, "y", frame->pose.y);
    cb_json_put_real(json, "z", frame->pose.z);
    cb_json_put_real(json, "yaw", frame->pose.yaw);
    cb_json_put_real(json, "pitch", frame->pose.pitch);
    if (frame->pose.roll != 0)
        cb_json_put_real(json, "roll", frame->pose.roll);
    if (frame->fov != 0)
        cb_json_put_real(json, "fov", frame->fov);
    if (frame->distance >= 0)
        cb_json_put_integer(json, "distance", frame->distance);
    cb_optics_put(json, &frame->optics);
    if (frame->edit_count > 0)
        put_edits(json, path->edits + frame->first_edit, frame->edit_count);
    cb_json_end_object(json);
}

void cb_path_put(cb_json_writer *json, const char *key, const cb_path *path)
{
    cb_json_begin_object(json, key, CB_JSON_INDENTED);
    cb_json_begin_array(json, "frames", CB_JSON_INDENTED);
    for (size_t i = 0; i < path->frame_count && !ferror(json->file); i++)
        put_frame(json, path, &path->frames[i]);
    cb_json_end_array(json);
    cb_json_end_object(json);
}

bool cb_path_write(const cb_path *path, cb_path_format format, FILE *file, cb_error *error)
{
    if (format == CB_PATH_CSV && path->edit_count > 0)
        return cb_fail(error, CB_ERR_USAGE,
                       "the path has edits, which CSV cannot hold; use a name that ends in .json");
    for (size_t i = 0; format == CB_PATH_CSV && i < path->frame_count; i++)
        if (!cb_optics_are_plain(&path->frames[i].optics))
            return cb_fail(error, CB_ERR_USAGE,
                           "frame %zu has an aspect, ortho, near or range, which CSV cannot hold; "
                           "use a name that ends in .json",
                           i);
    if (format == CB_PATH_CSV)
        write_csv(path, file);
    else
        cb_path_put(&(cb_json_writer){.file = file}, NULL, path);
    return true;
}

bool cb_path_save(const cb_path *path, const char *file_name, cb_error *error)
{
    FILE *file;
    if (!cb_output_open(file_name, &file, error))
        return false;
    const cb_path_format format =
        cb_path_has_suffix(file_name, ".json") ? CB_PATH_JSON : CB_PATH_CSV;
    return cb_path_write(path, format, file, error) || cb_fail_in(error, "%s", file_name);
}
