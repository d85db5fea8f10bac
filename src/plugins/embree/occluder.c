#include "occluder.h"

#include <stdlib.h>

#include "base/array.h"
#include "tool/worlds/mesh.h"

static void include_quad(cb_extent *extent, const cb_quad *quad)
{
    int32_t corners[4][3];
    cb_quad_corners(quad, corners);
    for (int axis = 0; axis < 3; axis++) {
        const int32_t a = corners[0][axis], b = corners[2][axis];
        extent->min[axis] = (uint8_t)CB_MIN(extent->min[axis], CB_MIN(a, b));
        extent->max[axis] = (uint8_t)CB_MAX(extent->max[axis], CB_MAX(a, b));
    }
}

static bool fill_geometry(RTCGeometry geometry, const cb_quad *quads, size_t count)
{
    float *vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                              RTC_FORMAT_FLOAT3, 3 * sizeof(float), 4 * count);
    uint32_t *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                                                RTC_FORMAT_UINT4, 4 * sizeof(uint32_t), count);
    if (!vertices || !indices)
        return false;
    for (size_t i = 0; i < count; i++) {
        int32_t corners[4][3];
        cb_quad_corners(&quads[i], corners);
        for (size_t corner = 0; corner < 4; corner++) {
            *indices++ = (uint32_t)(4 * i + corner);
            for (int axis = 0; axis < 3; axis++)
                *vertices++ = (float)corners[corner][axis];
        }
    }
    rtcCommitGeometry(geometry);
    return true;
}

static RTCScene make_scene(RTCDevice device, const cb_quad *quads, size_t count)
{
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_QUAD);
    const bool filled = scene && geometry && fill_geometry(geometry, quads, count);
    if (filled) {
        rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
        rtcAttachGeometry(scene, geometry);
        rtcCommitScene(scene);
    }
    if (geometry)
        rtcReleaseGeometry(geometry);
    if (rtcGetDeviceError(device) == RTC_ERROR_NONE && filled)
        return scene;
    if (scene)
        rtcReleaseScene(scene);
    return NULL;
}

/* Uses `quads` as scratch. */
static bool describe_chunk(cb_occluder *occluder, RTCDevice device, const cb_snapshot *snapshot,
                           cb_quad *quads)
{
    const cb_extent none = {{16, 16, 16}, {0, 0, 0}};
    *occluder = (cb_occluder){.drawn = snapshot->has_entity ? CB_WHOLE_CHUNK : none, .solid = none};
    const size_t count = cb_mesh_snapshot(snapshot, quads);
    size_t opaque = 0;
    for (size_t i = 0; i < count; i++) {
        include_quad(&occluder->drawn, &quads[i]);
        if (quads[i].opaque) {
            include_quad(&occluder->solid, &quads[i]);
            quads[opaque++] = quads[i];
        }
    }
    occluder->scene = opaque > 0 ? make_scene(device, quads, opaque) : NULL;
    return occluder->scene || opaque == 0;
}

cb_occluder *cb_occluder_create(RTCDevice device, const cb_snapshot *snapshot)
{
    cb_occluder *occluder = malloc(sizeof *occluder);
    cb_quad *quads = malloc(CB_MAX_QUADS * sizeof *quads);
    if (!occluder || !quads || !describe_chunk(occluder, device, snapshot, quads)) {
        free(occluder);
        occluder = NULL;
    }
    free(quads);
    return occluder;
}

void cb_occluder_release_scene(cb_occluder *occluder)
{
    if (occluder && occluder->scene) {
        rtcReleaseScene(occluder->scene);
        occluder->scene = NULL;
    }
}
