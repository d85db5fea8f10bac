#include "unit/property/scenario.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "support/unit.h"

static const char *const block_names[SCENARIO_BLOCKS] = {"air", "stone", "brick", "glass", "water"};

static cb_block_class class_of(int block)
{
    return block >= GLASS ? CB_CLEAR : CB_OPAQUE;
}

void scenario_make(scenario *self, uint64_t seed)
{
    /* Odd sizes put a ray down the middle, and so along edges. */
    static const int32_t screens[][2] = {{160, 90}, {161, 91}, {192, 108}, {320, 180}, {129, 129},
                                         {64, 64},  {45, 160}, {301, 21},  {200, 1},   {1, 1}};
    static const int32_t offsets[] = {0, 0, 0, -1, 5, -77, 1250000, -1875000, 62499000, -62499000};
    cb_random random = {cb_mix64(seed)};
    *self = (scenario){.seed = seed, .max_distance = SCENARIO_USUAL_DISTANCE};
    const int32_t *screen = PICK(&random, screens);
    self->width_px = screen[0];
    self->height_px = screen[1];
    scenario_make_world(self, &random);
    scenario_make_frames(self, &random);
    if (one_in(&random, 2)) {
        cb_chunk_pos offset;
        offset.x = PICK(&random, offsets);
        offset.y = PICK(&random, offsets);
        offset.z = PICK(&random, offsets);
        scenario_shift(self, offset);
    }
}

static void shift_boxes(scenario_box *boxes, int count, const int32_t blocks[3])
{
    for (int i = 0; i < count; i++) {
        for (int a = 0; a < 3; a++) {
            boxes[i].box.min[a] += blocks[a];
            boxes[i].box.max[a] += blocks[a];
        }
    }
}

bool scenario_shift(scenario *self, cb_chunk_pos offset)
{
    const int32_t blocks[3] = {offset.x * 16, offset.y * 16, offset.z * 16};
    shift_boxes(self->boxes, self->box_count, blocks);
    for (int i = 0; i < self->entity_count; i++) {
        const cb_chunk_pos pos = self->entities[i];
        self->entities[i] = (cb_chunk_pos){pos.x + offset.x, pos.y + offset.y, pos.z + offset.z};
    }
    bool exact = true;
    for (int i = 0; i < SCENARIO_FRAMES; i++) {
        scenario_frame *frame = &self->frames[i];
        shift_boxes(frame->edits, frame->edit_count, blocks);
        double *eye[3] = {&frame->pose.x, &frame->pose.y, &frame->pose.z};
        for (int a = 0; a < 3; a++) {
            const double before = *eye[a];
            *eye[a] += blocks[a];
            exact = exact && *eye[a] - blocks[a] == before && *eye[a] - before == blocks[a];
        }
    }
    return exact;
}

static void fill_boxes(cb_world *world, const scenario_box *boxes, int count)
{
    cb_error error;
    for (int i = 0; i < count; i++)
        require(cb_world_fill(world, &boxes[i].box, boxes[i].block, NULL, &error));
}

cb_world *scenario_world(const scenario *self)
{
    cb_error error;
    cb_world *world = cb_world_create();
    require(world);
    for (int i = STONE; i < SCENARIO_BLOCKS; i++) {
        cb_block block;
        require(cb_world_add_block(world, block_names[i], class_of(i), &block, &error));
        require(block == i);
    }
    fill_boxes(world, self->boxes, self->box_count);
    for (int i = 0; i < self->entity_count; i++)
        require(cb_world_add_entity(world, self->entities[i], &error));
    return world;
}

void scenario_edit(const scenario *self, int frame, cb_world *world)
{
    fill_boxes(world, self->frames[frame].edits, self->frames[frame].edit_count);
}

cb_camera scenario_camera(const scenario *self, int frame)
{
    const scenario_frame *view = &self->frames[frame];
    const cb_lens lens = {view->fov, self->width_px, self->height_px, view->distance};
    cb_camera camera;
    cb_error error;
    require(cb_camera_from_pose(&camera, &view->pose, &lens, &error));
    require(cb_camera_set_range(&camera, self->range, 0, &error));
    if (view->near_plane > 0)
        camera.near_plane = view->near_plane;
    return camera;
}

static void print_boxes(FILE *file, const scenario_box *boxes, int count)
{
    fputc('[', file);
    for (int i = 0; i < count; i++) {
        const int32_t *min = boxes[i].box.min, *max = boxes[i].box.max;
        fprintf(file, "%s\n  {\"block\": \"%s\", \"min\": [%d, %d, %d], \"max\": [%d, %d, %d]}",
                i ? "," : "", block_names[boxes[i].block], min[0], min[1], min[2], max[0], max[1],
                max[2]);
    }
    fputc(']', file);
}

static void print_world(FILE *file, const scenario *self)
{
    fputs("{\"blocks\": {", file);
    for (int i = STONE; i < SCENARIO_BLOCKS; i++) {
        fprintf(file, "%s\"%s\": \"%s\"", i > STONE ? ", " : "", block_names[i],
                cb_class_name(class_of(i)));
    }
    fputs("},\n \"boxes\": ", file);
    print_boxes(file, self->boxes, self->box_count);
    fputs(",\n \"entities\": [", file);
    for (int i = 0; i < self->entity_count; i++) {
        const cb_chunk_pos pos = self->entities[i];
        fprintf(file, "%s[%d, %d, %d]", i ? ", " : "", pos.x * 16, pos.y * 16, pos.z * 16);
    }
    fputs("]}", file);
}

static void print_frame(FILE *file, const scenario_frame *frame)
{
    const cb_pose *pose = &frame->pose;
    fprintf(file,
            "\n {\"x\": %.17g, \"y\": %.17g, \"z\": %.17g, \"yaw\": %.17g, \"pitch\": %.17g, "
            "\"roll\": %.17g, \"fov\": %.17g, \"distance\": %d, \"edits\": ",
            pose->x, pose->y, pose->z, pose->yaw, pose->pitch, pose->roll, frame->fov,
            frame->distance);
    print_boxes(file, frame->edits, frame->edit_count);
    if (frame->near_plane > 0)
        fprintf(file, ", \"near\": %.17g", frame->near_plane);
    fputc('}', file);
}

const char *scenario_save(const scenario *self, int last_frame)
{
    static char path[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/cullbench-seed-%" PRIu64 "-XXXXXX.json",
             folder && *folder ? folder : "/tmp", self->seed);
    const int descriptor = mkstemps(path, sizeof ".json" - 1);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    require(file);
    static const char *const RANGES[] = {"cube", "cylinder", "sphere"};
    fprintf(file, "{\"screen\": \"%dx%d\", \"range\": \"%s\",\n\"world\": ", self->width_px,
            self->height_px, RANGES[self->range]);
    print_world(file, self);
    fputs(",\n\"path\": {\"frames\": [", file);
    for (int i = 0; i <= last_frame; i++) {
        fputs(i ? "," : "", file);
        print_frame(file, &self->frames[i]);
    }
    fputs("]}}\n", file);
    require(fclose(file) == 0);
    return path;
}

uint64_t scenario_setting(const char *variable, uint64_t fallback)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return fallback;
    char *end;
    const uint64_t value = strtoull(text, &end, 10);
    if (*end || *text == '-')
        fail_msg("%s is \"%s\"; expected a whole number", variable, text);
    return value;
}
