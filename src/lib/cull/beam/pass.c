#include "lib/cull/beam/pass.h"

#include <assert.h>
#include <math.h>

#include "base/array.h"
#include "lib/view/camera.h"

void cb_beam_start_blocks(const cb_beam_rays *rays, bool with_eyes, int32_t min[3], int32_t max[3])
{
    const double margin = 1e-9; /* for rounding, and for a start exactly on a face */
    const cb_camera *camera = &rays->camera;
    double eye[3];
    cb_camera_local_eye(camera, eye);
    for (int axis = 0; axis < 3; axis++) {
        const double middle = camera->near_plane * camera->forward[axis];
        const double half = camera->near_plane * (camera->tan_half_x * fabs(camera->right[axis]) +
                                                  camera->tan_half_y * fabs(camera->up[axis]));
        const double low = with_eyes ? CB_MIN(middle - half, 0) : middle - half;
        const double high = with_eyes ? CB_MAX(middle + half, 0) : middle + half;
        min[axis] = (int32_t)floor(CB_MAX(eye[axis] + low - rays->reach[axis] - margin, -1e6));
        max[axis] = (int32_t)floor(CB_MIN(eye[axis] + high + rays->reach[axis] + margin, 1e6));
    }
}

/* Moves each plane out until the frustum holds that of every eye. A plane's steps are for a whole
 * chunk, hence the 16. Of the 2, one makes up for the cast, and one for the step's own rounding. */
static void widen_frustum(cb_frustum *frustum, const cb_beam_rays *rays)
{
    for (int i = 0; i < CB_FRUSTUM_PLANES; i++) {
        cb_frustum_plane *plane = &frustum->planes[i];
        if (rays->every_way)
            *plane = (cb_frustum_plane){0};
        for (int axis = 0; axis < 3; axis++)
            if (rays->reach[axis] > 0)
                plane->bias +=
                    (int64_t)(fabs((double)plane->step[axis]) * rays->reach[axis] / 16) + 2;
    }
}

void cb_beam_pass_start(cb_beam_pass *pass, const cb_beam_rays *rays,
                        const cb_cull_request *request)
{
    const cb_beam_scene *scene = pass->scene;
    const cb_camera *camera = &rays->camera;
    pass->rays = rays;
    pass->request = request;
    pass->kept_count = 0;
    cb_frustum_init(&pass->frustum, camera);
    widen_frustum(&pass->frustum, rays);

    const cb_chunk_pos eye = camera->chunk;
    const cb_beam_span bounds[3] = {{scene->min.x - eye.x, scene->max.x - eye.x},
                                    {scene->min.y - eye.y, scene->max.y - eye.y},
                                    {scene->min.z - eye.z, scene->max.z - eye.z}};
    bool is_empty = scene->store.count == 0;
    for (int axis = 0; axis < 3; axis++) {
        pass->extent[axis] =
            cb_beam_overlap(bounds[axis], (cb_beam_span){-camera->distance, camera->distance});
        is_empty |= cb_beam_none(pass->extent[axis]);
    }
    for (int axis = 0; is_empty && axis < 3; axis++)
        pass->extent[axis] = (cb_beam_span){1, -1}; /* none, whichever way it is swept */

    pass->is_oblique = camera->kind & CB_CAMERA_OBLIQUE;
    if (pass->is_oblique) {
        assert(rays->reach[0] + rays->reach[1] + rays->reach[2] == 0);
        pass->starts_in_rock = true;
        return;
    }
    int32_t min[3];
    int32_t max[3];
    cb_beam_start_blocks(rays, false, min, max);
    pass->starts_in_rock = cb_beam_may_hold_rock(scene, eye, min, max);
}
