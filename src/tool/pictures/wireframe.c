/* The edges of the drawn chunks' quads. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/pictures/lines.h"
#include "tool/pictures/picture.h"
#include "tool/pictures/shade.h"
#include "tool/system/memory.h"

static const cb_colour opaque_wire = {240, 228, 190}, clear_wire = {86, 180, 233};

typedef struct edge_painter {
    cb_pen pen;
    cb_screen screen;
    bool filled;
} edge_painter;

static void draw_quad(edge_painter *self, const double origin[3], int level, const cb_quad *quad)
{
    int32_t corners[4][3];
    cb_quad_corners(quad, corners);
    double points[4][3], projected[3];
    for (int i = 0; i < 4; i++) {
        for (int a = 0; a < 3; a++)
            points[i][a] = origin[a] + (corners[i][a] << level);
    }
    const cb_camera *camera = self->screen.camera;
    const int axis = quad->side / 2;
    const double ahead =
        self->screen.parallel ? -camera->forward[axis] : self->screen.eye[axis] - points[0][axis];
    if (quad->side & 1 ? ahead <= 0 : ahead >= 0)
        return;

    /* Far edges crowd together, so each is fainter. */
    cb_project_point(&self->screen, points[0], projected);
    const double widening = self->screen.parallel ? 1 : fabs(projected[2]) + 1;
    const double block_px = (camera->height_px << level) / (2 * camera->tan_half_y * widening);
    self->pen.opacity = CB_MIN(block_px / (self->filled ? 16 : 40), 0.6);
    if (self->filled)
        self->pen.colour = quad->opaque ? CB_BLACK : (cb_colour){10, 30, 70};
    else
        self->pen.colour = quad->opaque ? opaque_wire : clear_wire;
    for (int i = 0; i < 4; i++)
        cb_pen_segment(&self->pen, &self->screen, points[i], points[(i + 1) % 4]);
}

static void draw_quads(edge_painter *self, const cb_picture *picture)
{
    cb_quad *quads = cb_new_unset(CB_MAX_QUADS * sizeof *quads);
    const cb_pos_list *drawn = &picture->tally->drawn;
    for (size_t i = 0; i < drawn->count; i++) {
        const size_t count =
            cb_mesh_chunk(picture->step->world, drawn->items[i], picture->tally->mesher, quads);
        double origin[3];
        cb_chunk_corner(self->screen.camera, drawn->items[i], origin);
        for (size_t k = 0; k < count; k++)
            draw_quad(self, origin, cb_node_level(drawn->items[i]), &quads[k]);
    }
    free(quads);
}

bool cb_draw_wireframe(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend,
                       cb_error *error)
{
    const cb_tally *tally = picture->tally;
    const cb_camera *camera = &picture->step->camera;
    edge_painter self = {.pen = {.canvas = canvas, .width_px = 1},
                         .filled = picture->options.view == CB_VIEW_FILLED_WIREFRAME};
    cb_screen_init(&self.screen, camera);
    cb_legend_add(legend, NULL, "%" PRIu64 " %s quads drawn, %" PRIu64 " culled",
                  tally->drawn_quads, cb_mesher_name(tally->mesher), tally->culled_quads);

    cb_hit *stops = NULL;
    if (self.filled) {
        const cb_shading shading = {picture->step->world, camera, .only = &tally->drawn};
        if (!cb_shade_world(picture->truth, &shading, canvas, &stops, error))
            return false;
    } else {
        cb_canvas_clear(canvas, CB_BACKDROP);
        cb_legend_add(legend, &opaque_wire, "opaque");
        cb_legend_add(legend, &clear_wire, "clear");
    }
    self.pen.behind = stops;
    draw_quads(&self, picture);
    free(stops);
    return true;
}
