/* What a player would see, and what is missing from that. */
#include <stdlib.h>

#include "tool/pictures/lines.h"
#include "tool/pictures/picture.h"
#include "tool/pictures/shade.h"
#include "tool/system/memory.h"

/* With more false culls than this, they are plain enough without rings and boxes. */
#define MAX_MARKED 24

bool cb_draw_scene(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend, cb_error *error)
{
    const cb_tally *tally = picture->tally;
    const cb_shading shading = {picture->step->world, &picture->step->camera,
                                .only = &tally->drawn};
    cb_legend_add(legend, NULL, "%zu chunks drawn, %zu of %zu culled", tally->drawn.count,
                  tally->culled, tally->candidates.count);
    return cb_shade_world(picture->truth, &shading, canvas, NULL, error);
}

static cb_colour tint_wrong(const void *wrong, cb_chunk_pos pos, cb_colour lit)
{
    const cb_colour grey = cb_colour_grey(lit);
    if (!cb_pos_list_has(wrong, pos))
        return cb_colour_mix(grey, lit, 0.2);
    return cb_colour_scale(CB_WRONG_COLOUR, 0.7 + grey.g / 500.0);
}

/* A false cull is often a pixel or two, or an entity, which has no faces to colour. */
static void mark_wrong(const cb_picture *picture, const cb_truth_result *seen,
                       const cb_pos_list *wrong, cb_canvas *canvas)
{
    cb_screen screen;
    cb_screen_init(&screen, &picture->step->camera);
    const int32_t zoom = cb_canvas_zoom(canvas);
    const cb_pen pen = {canvas, CB_WRONG_COLOUR, .opacity = 0.8, .width_px = 0.6 * zoom};
    for (size_t i = 0; i < seen->chunks.count; i++) {
        if (!cb_pos_list_has(wrong, seen->chunks.items[i]))
            continue;
        const cb_pixel pixel = seen->pixels[i];
        if (wrong->count <= MAX_MARKED) {
            cb_pen_chunk(&pen, &screen, seen->chunks.items[i]);
            cb_canvas_ring(canvas, pixel.x, pixel.y, 7 * zoom, 2.5 * zoom, CB_WHITE);
            cb_canvas_ring(canvas, pixel.x, pixel.y, 7 * zoom, zoom, CB_WRONG_COLOUR);
        }
    }
    for (size_t i = 0; i < seen->chunks.count; i++) {
        if (cb_pos_list_has(wrong, seen->chunks.items[i]))
            *cb_canvas_at(canvas, seen->pixels[i].x, seen->pixels[i].y) = CB_WRONG_COLOUR;
    }
}

bool cb_draw_errors(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend,
                    cb_error *error)
{
    const cb_step *step = picture->step;
    cb_truth_result seen;
    cb_pos_list wrong = {0};
    bool ok = cb_truth_cast(picture->truth, step->world, &step->camera, &seen, error);
    for (size_t i = 0; ok && i < seen.chunks.count; i++) {
        if (!cb_pos_list_has(&picture->tally->drawn, seen.chunks.items[i]))
            cb_pos_list_add(&wrong, seen.chunks.items[i]);
    }
    const cb_shading shading = {step->world, &step->camera, .tint = tint_wrong, .context = &wrong,
                                .unblended = &wrong};
    ok = ok && cb_shade_world(picture->truth, &shading, canvas, NULL, error);
    if (ok) {
        mark_wrong(picture, &seen, &wrong, canvas);
        cb_legend_add(legend, wrong.count ? &CB_WRONG_COLOUR : NULL,
                      "%zu of %zu visible chunks wrongly culled", wrong.count, seen.chunks.count);
    }
    cb_pos_list_free(&wrong);
    return ok;
}

/* For a pixel that needs a dropped caster, but would look the same. */
static const cb_colour MISSING_COLOUR = {255, 200, 0};

/* Returns how many pixels would lose a shadow. Those are solid, and the others striped. */
static size_t mark_shades(const uint8_t *shades, cb_canvas *canvas)
{
    const int32_t stripe_px = 2 * cb_canvas_zoom(canvas);
    size_t lost = 0;
    for (int32_t y = 0; y < canvas->height_px; y++) {
        for (int32_t x = 0; x < canvas->width_px; x++, shades++) {
            lost += (*shades & CB_SHADE_LOST) != 0;
            if (*shades & CB_SHADE_LOST)
                *cb_canvas_at(canvas, x, y) = CB_WRONG_COLOUR;
            else if (*shades & CB_SHADE_MISSING && (x + y) / stripe_px % 2)
                *cb_canvas_at(canvas, x, y) = MISSING_COLOUR;
        }
    }
    return lost;
}

bool cb_draw_shadows(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend,
                     cb_error *error)
{
    const cb_step *step = picture->step;
    const cb_pos_list *kept = &picture->tally->casters;
    uint8_t *shades = cb_new_unset((size_t)canvas->width_px * canvas->height_px);
    const cb_shading shading = {step->world, &step->camera, .shades = shades};
    cb_truth_result needed;
    cb_pos_list wrong = {0};
    const bool ok = cb_truth_shade(picture->truth, step->world, &step->camera, step->sun, kept,
                                   shades, error) &&
                    cb_shade_world(picture->truth, &shading, canvas, NULL, error) &&
                    cb_truth_cast_shadows(picture->truth, step->world, &step->camera, step->sun,
                                          &needed, error);
    for (size_t i = 0; ok && i < needed.chunks.count; i++) {
        if (!cb_pos_list_has(kept, needed.chunks.items[i]))
            cb_pos_list_add(&wrong, needed.chunks.items[i]);
    }
    if (ok) {
        const size_t lost = mark_shades(shades, canvas);
        mark_wrong(picture, &needed, &wrong, canvas);
        cb_legend_add(legend, NULL, "%zu casters drawn, %zu needed, %zu wrongly culled",
                      kept->count, needed.chunks.count, wrong.count);
        if (wrong.count > 0) {
            cb_legend_add(legend, &CB_WRONG_COLOUR, "shadow lost: %zu pixels", lost);
            cb_legend_add(legend, &MISSING_COLOUR, "caster missing, but no shadow lost");
        }
    }
    cb_pos_list_free(&wrong);
    free(shades);
    return ok;
}
