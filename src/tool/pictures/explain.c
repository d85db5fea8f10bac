#include "tool/pictures/explain.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/world/snapshot.h"
#include "tool/pictures/lines.h"
#include "tool/system/memory.h"

#define MAX_BLOCKERS_NAMED 3
#define CONTINUED "            " /* as wide as a row's title */

/* A chunk whose opaque faces stop rays on their way to the one in question. */
typedef struct blocker {
    cb_chunk_pos chunk;
    size_t pixel_count;
    cb_pixel pixel; /* the first of them */
    cb_hit hit;     /* at that pixel */
} blocker;

/* The pixels that pass some test. */
typedef struct pixel_set {
    size_t count;
    cb_pixel first;
} pixel_set;

typedef struct explanation {
    const cb_picture *picture;
    const cb_camera *camera;
    cb_chunk_pos chunk;
    FILE *out;
    cb_snapshot snapshot;
    cb_camera scaled; /* to the chunk's level */
    bool candidate, visible;
    size_t link_count, dropped_by; /* dropped_by is link_count if the chunk was kept */

    cb_box box;         /* from the eye */
    pixel_set box_area; /* whose rays enter the chunk's box */
    pixel_set box_seen; /* and do so before anything stops them */
    pixel_set covered;  /* that would show the chunk if it were alone */
    pixel_set seen;     /* that do show it */
    blocker *blockers;
    size_t blocker_count, blocker_capacity;
} explanation;

static void add_pixel(pixel_set *set, cb_pixel pixel)
{
    if (set->count++ == 0)
        set->first = pixel;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Infinity if the pixel's ray misses the box, which is given from the eye. */
static double depth_of_box(const cb_camera *camera, const cb_box *box, cb_pixel pixel)
{
    return cb_pixel_enter_box(camera, pixel, box).depth;
}

/* ---- Gathering the facts ---- */

static bool holds(const cb_cull_result *result, cb_chunk_pos pos)
{
    for (size_t i = 0; i < result->count; i++)
        if (cb_pos_equal(result->chunks[i], pos))
            return true;
    return false;
}

static void locate(explanation *self, const cb_chain_prefix *prefixes)
{
    const cb_chunk_pos pos = self->chunk;
    const cb_neighbourhood around = cb_world_neighbourhood(self->picture->step->world, pos);
    if (around.centre)
        cb_snapshot_take(&self->snapshot, &around);
    self->scaled = cb_camera_at_level(self->camera, cb_node_level(pos));
    cb_frustum frustum;
    cb_frustum_init(&frustum, &self->scaled);
    self->candidate =
        cb_snapshot_drawable(&self->snapshot) && cb_frustum_has_chunk(&frustum, cb_node_place(pos));

    double eye[3], corner[3];
    cb_camera_local_eye(self->camera, eye);
    cb_chunk_corner(self->camera, pos, corner);
    for (int a = 0; a < 3; a++) {
        self->box.min[a] = corner[a] - eye[a];
        self->box.max[a] = self->box.min[a] + cb_node_width(pos);
    }

    /* The whole chain's answer decides. The prefixes only say which link is behind it. */
    self->link_count = self->picture->chain->info->link_count;
    if (holds(self->picture->step->result, pos))
        self->dropped_by = self->link_count;
    while (self->dropped_by + 1 < self->link_count && holds(prefixes[self->dropped_by].result, pos))
        self->dropped_by++;
}

static void add_blocker(explanation *self, const cb_hit *hit, cb_pixel pixel)
{
    int32_t block[3];
    const cb_chunk_pos chunk = cb_hit_cell(self->camera, hit, block);
    size_t i = 0;
    while (i < self->blocker_count && !cb_pos_equal(self->blockers[i].chunk, chunk))
        i++;
    if (i == self->blocker_count) {
        CB_GROW(self->blockers, self->blocker_capacity, i + 1);
        self->blockers[self->blocker_count++] = (blocker){chunk, 0, pixel, *hit};
    }
    self->blockers[i].pixel_count++;
}

static int compare_blockers(const void *a, const void *b)
{
    const blocker *first = a, *second = b;
    if (first->pixel_count != second->pixel_count)
        return first->pixel_count > second->pixel_count ? -1 : 1;
    return cb_pos_compare(&first->chunk, &second->chunk);
}

/* `stop` is the face that ends the pixel's ray, and `own_depth` that of the chunk's nearest. */
static void classify_pixel(explanation *self, cb_pixel pixel, const cb_hit *stop, float own_depth)
{
    const float box_depth = (float)depth_of_box(self->camera, &self->box, pixel);
    if (isfinite(box_depth)) {
        add_pixel(&self->box_area, pixel);
        if (box_depth <= stop->depth)
            add_pixel(&self->box_seen, pixel);
    }
    const float depth = self->snapshot.has_entity ? box_depth : own_depth;
    if (isinf(depth))
        return;
    add_pixel(&self->covered, pixel);
    if (depth > stop->depth)
        add_blocker(self, stop, pixel);
    else
        add_pixel(&self->seen, pixel);
}

/* Traces the frame, then the chunk alone, and compares them pixel by pixel. */
static bool trace(explanation *self, cb_error *error)
{
    cb_truth *truth = self->picture->truth;
    const cb_world *world = self->picture->step->world;
    const cb_camera *camera = self->camera;
    const size_t count = (size_t)camera->width_px * camera->height_px;
    cb_hit *stops = cb_new(3 * count, sizeof *stops);
    cb_hit *opaque = stops + count, *clear = opaque + count;
    const cb_pos_list alone = {&self->chunk, 1, 1};
    cb_truth_result truly;
    const bool ok = cb_truth_trace(truth, world, camera, NULL, stops, NULL, error) &&
                    cb_truth_trace(truth, world, camera, &alone, opaque, clear, error) &&
                    cb_truth_cast(truth, world, camera, &truly, error);
    for (size_t i = 0; ok && i < count; i++) {
        const cb_pixel pixel = {(int32_t)(i % camera->width_px), (int32_t)(i / camera->width_px)};
        classify_pixel(self, pixel, &stops[i], fminf(opaque[i].depth, clear[i].depth));
    }
    free(stops);

    /* Depths in single precision can tie where the ray caster's do not, so its answer decides. */
    for (size_t i = 0; ok && i < truly.chunks.count; i++) {
        if (cb_pos_equal(truly.chunks.items[i], self->chunk)) {
            self->visible = true;
            self->seen = (pixel_set){CB_MAX(self->seen.count, 1), truly.pixels[i]};
        }
    }
    if (self->blocker_count > 0)
        qsort(self->blockers, self->blocker_count, sizeof *self->blockers, compare_blockers);
    return ok;
}

/* ---- Printing them ---- */

static const char *verdict_of(const explanation *self)
{
    const bool kept = self->dropped_by == self->link_count;
    if (!cb_node_in_range(self->camera, self->chunk))
        return "not drawn: out of range";
    if (!cb_snapshot_drawable(&self->snapshot))
        return "not drawn: it has no visible face";
    if (!self->candidate)
        return kept ? "kept, though outside the frustum" : "dropped: outside the frustum";
    if (self->visible)
        return kept ? "kept, and visible" : "wrongly dropped: it is visible";
    return kept ? "kept, though hidden" : "dropped, and hidden";
}

static void print_contents(const explanation *self)
{
    const cb_snapshot *own = &self->snapshot;
    const cb_box box = cb_node_box(self->chunk);
    fprintf(self->out, "  blocks    %.0f,%.0f,%.0f to %.0f,%.0f,%.0f: ", box.min[0], box.min[1],
            box.min[2], box.max[0] - 1, box.max[1] - 1, box.max[2] - 1);
    if (own->opaque_count + own->clear_count == 0)
        fputs(self->picture->streamed ? "air, or not streamed in yet" : "all air", self->out);
    else
        fprintf(self->out, "%d opaque, %d clear%s", own->opaque_count, own->clear_count,
                own->has_faces ? "" : ", with every face buried");
    fputs(own->has_entity ? "; an entity, so its whole box counts\n" : "\n", self->out);

    const int level = cb_node_level(self->chunk);
    const char *noun = level ? "node" : "chunk";
    const size_t away = cb_pos_apart(cb_node_place(self->chunk), self->scaled.chunk);
    fprintf(self->out, "  range     %zu %s%s from the eye's %s %s; the distance is %d\n", away,
            noun, plural(away), noun, cb_name_node(cb_node_at(level, self->scaled.chunk)).text,
            (int)self->scaled.distance);
}

/* Names the plane that the box is furthest outside of, or is least inside. */
static const char *side_outside(const explanation *self)
{
    static const char *const names[CB_FRUSTUM_PLANES] = {"left of the screen",
                                                         "right of the screen", "below the screen",
                                                         "above the screen", "behind the eye"};
    cb_volume frustum;
    cb_volume_of_camera(&frustum, self->camera);
    const char *name = NULL;
    double least = INFINITY;
    for (int i = CB_FRUSTUM_PLANES - 1; i >= 0; i--) {
        const double *normal = frustum.planes[i].normal;
        double inside = -frustum.planes[i].offset;
        for (int a = 0; a < 3; a++)
            inside += normal[a] * (normal[a] > 0 ? self->box.max[a] : self->box.min[a]);
        if (i == CB_FRUSTUM_PLANES - 1 && inside < 0)
            return names[i];
        if (inside <= least) {
            least = inside;
            name = names[i];
        }
    }
    return name;
}

static void print_frustum(const explanation *self)
{
    if (self->candidate)
        fprintf(self->out, "  frustum   inside, so it is a candidate; its box covers %zu pixel%s\n",
                self->box_area.count, plural(self->box_area.count));
    else
        fprintf(self->out, "  frustum   outside, %s, so it is not a candidate\n",
                side_outside(self));
}

static void print_links(const explanation *self)
{
    const cb_culler_info *info = self->picture->chain->info;
    fputs("  culler    ", self->out);
    for (size_t i = 0; i < self->link_count; i++) {
        const char *fate = i == self->dropped_by ? "dropped it" : "was spared the test";
        fprintf(self->out, "%s%s", i ? "; " : "", info->links[i].table->name);
        if (self->link_count > 1)
            fprintf(self->out, " (link %zu)", i + 1);
        fprintf(self->out, "%s %s", info->links[i].traits.lossy ? ", which is lossy," : "",
                i < self->dropped_by ? "kept it" : fate);
    }
    fputc('\n', self->out);
}

static void print_blocker(const explanation *self, const blocker *one)
{
    const cb_world *world = self->picture->step->world;
    int32_t block[3];
    const int level = one->hit.level;
    cb_hit_cell(self->camera, &one->hit, block);
    fprintf(self->out, CONTINUED "chunk %s hides %zu, such as pixel %d,%d with ",
            cb_name_node(one->chunk).text, one->pixel_count, (int)one->pixel.x, (int)one->pixel.y);
    const cb_block kind = cb_world_cell_at(world, level, block);
    /* The name comes from a file, and must not reach a terminal as an escape sequence. */
    for (const char *at = world->blocks.kinds[kind].name; *at; at++)
        fputc((unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at, self->out);
    fprintf(self->out, " at %d,%d,%d\n", (int)block[0] * (1 << level), (int)block[1] * (1 << level),
            (int)block[2] * (1 << level));
}

static void print_truth(const explanation *self)
{
    FILE *out = self->out;
    const size_t covered = self->covered.count;
    if (self->visible) {
        fprintf(out, "  truth     visible in %zu pixel%s, first at %d,%d\n", self->seen.count,
                plural(self->seen.count), (int)self->seen.first.x, (int)self->seen.first.y);
        return;
    }
    if (covered == 0)
        fputs("  truth     hidden: no face that is turned to the eye covers a pixel's centre\n",
              out);
    else
        fprintf(out, "  truth     hidden: alone it would show in %zu pixel%s\n", covered,
                plural(covered));
    for (size_t i = 0; i < CB_MIN(self->blocker_count, MAX_BLOCKERS_NAMED); i++)
        print_blocker(self, &self->blockers[i]);
    if (self->blocker_count > MAX_BLOCKERS_NAMED)
        fprintf(out, CONTINUED "the rest are behind %zu more\n",
                self->blocker_count - MAX_BLOCKERS_NAMED);
    if (self->box_seen.count > 0)
        fprintf(
            out,
            "  box       shows in %zu pixel%s, first at %d,%d, so a test of the whole box would "
            "keep it\n",
            self->box_seen.count, plural(self->box_seen.count), (int)self->box_seen.first.x,
            (int)self->box_seen.first.y);
}

static void print_eye(const explanation *self)
{
    const double *eye = self->camera->eye;
    if (cb_world_class_at(self->picture->step->world, (int32_t)floor(eye[0]),
                          (int32_t)floor(eye[1]), (int32_t)floor(eye[2])) == CB_OPAQUE)
        fputs("  eye       inside an opaque block, from where buried faces hide nothing\n",
              self->out);
}

/* Says where the culler's own depth buffer leaves the box open. Sets *open to those pixels. */
static void print_buffer(const explanation *self, const char *owner, const cb_culler_debug *debug,
                         pixel_set *open)
{
    const cb_camera *camera = self->camera;
    if (!debug->depth || debug->width_px < 1 || debug->height_px < 1 || self->box_area.count == 0)
        return;
    for (cb_pixel pixel = {0, 0}; pixel.y < camera->height_px; pixel.y++) {
        for (pixel.x = 0; pixel.x < camera->width_px; pixel.x++) {
            const double depth = depth_of_box(camera, &self->box, pixel);
            if (isfinite(depth) && (float)depth <= cb_debug_depth_at(debug, camera, pixel))
                add_pixel(open, pixel);
        }
    }
    fprintf(self->out, "  buffer    %s's %dx%d depth buffer ", owner, (int)debug->width_px,
            (int)debug->height_px);
    if (open->count == 0)
        fputs("hides all of the box\n", self->out);
    else
        fprintf(self->out, "leaves %zu of the box's pixels open, first at %d,%d\n", open->count,
                (int)open->first.x, (int)open->first.y);
}

/* Names the culler's nearest occluder in front of the chunk at a pixel, if it has one. */
static void print_occluder(const explanation *self, const char *owner, const cb_culler_debug *debug,
                           cb_pixel pixel)
{
    double least = depth_of_box(self->camera, &self->box, pixel);
    const cb_debug_occluder *nearest = NULL;
    for (size_t i = 0; i < debug->occluder_count; i++) {
        cb_box box = debug->occluders[i].box;
        for (int a = 0; a < 3; a++) {
            box.min[a] -= self->camera->eye[a];
            box.max[a] -= self->camera->eye[a];
        }
        const double depth = depth_of_box(self->camera, &box, pixel);
        if (depth < least) {
            least = depth;
            nearest = &debug->occluders[i];
        }
    }
    if (!nearest)
        return;
    const double *min = nearest->box.min, *max = nearest->box.max;
    fprintf(self->out,
            "  occluder  at pixel %d,%d, %s drew %.10g,%.10g,%.10g to %.10g,%.10g,%.10g in front "
            "of it (level %d)\n",
            (int)pixel.x, (int)pixel.y, owner, min[0], min[1], min[2], max[0], max[1], max[2],
            (int)nearest->level);
}

/* From the link that dropped the chunk, or else from the last link that has any. */
static bool print_debug_buffers(const explanation *self, const cb_chain_prefix *prefixes,
                                pixel_set *open, cb_error *error)
{
    const cb_culler_link *links = self->picture->chain->info->links;
    const bool kept = self->dropped_by == self->link_count;
    size_t link = kept ? self->link_count - 1 : self->dropped_by;
    while (kept && link > 0 && !links[link].table->debug)
        link--;
    if (!links[link].table->debug)
        return true;
    cb_culler_debug debug;
    if (!cb_view_debug(prefixes[link].chain->view, &debug, error))
        return false;
    print_buffer(self, links[link].table->name, &debug, open);
    if (!kept && self->covered.count > 0)
        print_occluder(self, links[link].table->name, &debug,
                       self->visible ? self->seen.first : self->covered.first);
    return true;
}

static bool print_reasons(const explanation *self, const cb_chain_prefix *prefixes,
                          cb_chunk_mark *mark, cb_error *error)
{
    mark->verdict = verdict_of(self);
    fprintf(self->out, "chunk %s in frame %zu: %s\n", cb_name_node(self->chunk).text,
            self->picture->step->frame, mark->verdict);
    print_contents(self);
    if (!cb_node_in_range(self->camera, self->chunk) || !cb_snapshot_drawable(&self->snapshot))
        return true;
    print_frustum(self);
    print_links(self);
    if (!self->candidate)
        return true;
    print_eye(self);
    print_truth(self);
    pixel_set open = {0};
    if (!print_debug_buffers(self, prefixes, &open, error))
        return false;

    /* The pixel that accounts for the chunk being seen, or else for its being kept. */
    const pixel_set *gap = self->box_seen.count > 0 ? &self->box_seen : &open;
    mark->has_pixel = self->visible || (self->dropped_by == self->link_count && gap->count > 0);
    mark->pixel = self->visible ? self->seen.first : gap->first;
    return true;
}

bool cb_chunk_explain(const cb_picture *picture, const cb_chain_prefix *prefixes,
                      cb_chunk_mark *mark, FILE *out, cb_error *error)
{
    explanation self = {
        .picture = picture, .camera = &picture->step->camera, .chunk = mark->chunk, .out = out};
    mark->has_pixel = false;
    locate(&self, prefixes);
    const bool ok =
        (!self.candidate || trace(&self, error)) && print_reasons(&self, prefixes, mark, error);
    free(self.blockers);
    return ok;
}
