#include "depth.h"

#include <math.h>
#include <stdalign.h>

#include "base/array.h"

/* In blocks. Covers the rounding of floats at the greatest range. */
#define DEPTH_SLACK 0.002F
/* A ray that starts in rock passes the backs of faces on its way out: at most one for each plane
 * of a chunk. */
#define MAX_BACK_FACES 48
/* Embree's coherent traversal is the faster while a packet is narrower than this. */
#define COHERENT_BLOCKS 3.0F
/* In pixels. Embree's fast test can leak along a quad's diagonal, and in a symmetric view a whole
 * line of pixel centres would lie on one. */
#define OFF_CENTRE 0.03

void cb_depth_clear(cb_depth *depth, const cb_camera *camera)
{
    const double half_x = depth->width / 2.0, half_y = depth->height / 2.0;
    const double pixel_x = camera->tan_half_x / half_x, pixel_y = camera->tan_half_y / half_y;
    depth->near_plane = (float)camera->near_plane;
    depth->tile_slope = (float)(CB_TILE * CB_MAX(pixel_x, pixel_y));
    for (int axis = 0; axis < 3; axis++) {
        const double right = camera->right[axis], down = -camera->up[axis];
        const double forward = camera->forward[axis];
        depth->project[0][axis] = (float)(right / pixel_x + forward * half_x);
        depth->project[1][axis] = (float)(down / pixel_y + forward * half_y);
        depth->project[2][axis] = (float)forward;
        depth->ray_right[axis] = (float)(right * pixel_x);
        depth->ray_down[axis] = (float)(down * pixel_y);
        depth->first_ray[axis] = (float)(forward + right * pixel_x * (0.5 + OFF_CENTRE - half_x) +
                                         down * pixel_y * (0.5 - half_y));
    }
    cb_depth_tile empty = {.farthest = INFINITY, .flying = (1U << CB_TILE_RAYS) - 1};
    for (int i = 0; i < CB_TILE_RAYS; i++)
        empty.depth[i] = INFINITY;
    for (int32_t i = 0; i < depth->width * depth->height / CB_TILE_RAYS; i++)
        depth->tiles[i] = empty;
}

typedef struct footprint {
    float min[2], max[2]; /* in pixels */
    float nearest;
} footprint;

static inline void include_point(footprint *print, float x, float y, float z)
{
    const float at[2] = {x / z, y / z};
    for (int axis = 0; axis < 2; axis++) {
        print->min[axis] = CB_MIN(print->min[axis], at[axis]);
        print->max[axis] = CB_MAX(print->max[axis], at[axis]);
    }
}

/* Of the part of the box that is beyond the near plane. */
static footprint footprint_of(const cb_depth *depth, const cb_eye_box *box)
{
    float p[3][8];
    for (int row = 0; row < 3; row++) {
        const float *m = depth->project[row];
        for (int i = 0; i < 8; i++)
            p[row][i] = m[0] * (i & 1 ? box->max : box->min)[0] +
                        m[1] * (i & 2 ? box->max : box->min)[1] +
                        m[2] * (i & 4 ? box->max : box->min)[2];
    }
    footprint print = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, INFINITY};
    const float near = depth->near_plane;
    for (int i = 0; i < 8; i++) {
        print.nearest = CB_MIN(print.nearest, p[2][i]);
        if (p[2][i] >= near) {
            include_point(&print, p[0][i], p[1][i], p[2][i]);
            continue;
        }
        for (int edge = 1; edge < 8; edge *= 2) {
            const int j = i ^ edge;
            if (p[2][j] < near)
                continue;
            const float t = (near - p[2][i]) / (p[2][j] - p[2][i]);
            include_point(&print, p[0][i] + t * (p[0][j] - p[0][i]),
                          p[1][i] + t * (p[1][j] - p[1][i]), near);
        }
    }
    return print;
}

/* Both ends are included. */
typedef struct rectangle {
    int32_t min[2], max[2];
} rectangle;

/* The pixels that a footprint touches once it has grown by `margin`. False if there are none. */
static bool pixels_under(const cb_depth *depth, const footprint *print, float margin, rectangle *r)
{
    const float size[2] = {(float)depth->width, (float)depth->height};
    for (int axis = 0; axis < 2; axis++) {
        const float low = print->min[axis] - margin, high = print->max[axis] + margin;
        if (!(high >= 0 && low < size[axis]))
            return false;
        r->min[axis] = (int32_t)CB_MAX(low, 0);
        r->max[axis] = (int32_t)CB_MIN(high, size[axis] - 1);
    }
    return r->min[0] <= r->max[0] && r->min[1] <= r->max[1];
}

/* A bit for each of a tile's rays that is in the rectangle. x and y are its first pixel's. */
static inline unsigned rays_within(const rectangle *r, int32_t x, int32_t y)
{
    const unsigned row =
        (0xfU << CB_MAX(r->min[0] - x, 0)) & (0xfU >> CB_MAX(x + 3 - r->max[0], 0));
    return (row * 0x1111U << 4 * CB_MAX(r->min[1] - y, 0)) &
           (0xffffU >> 4 * CB_MAX(y + 3 - r->max[1], 0));
}

static inline cb_depth_tile *tile_at(const cb_depth *depth, int32_t x, int32_t y)
{
    return &depth->tiles[(y >> 2) * (depth->width >> 2) + (x >> 2)];
}

bool cb_depth_shows(const cb_depth *depth, const cb_eye_box *box, float margin)
{
    const footprint print = footprint_of(depth, box);
    const float nearest = print.nearest - DEPTH_SLACK;
    rectangle r;
    if (!pixels_under(depth, &print, margin, &r))
        return false;
    for (int32_t y = r.min[1] & ~3; y <= r.max[1]; y += CB_TILE) {
        for (int32_t x = r.min[0] & ~3; x <= r.max[0]; x += CB_TILE) {
            const cb_depth_tile *tile = tile_at(depth, x, y);
            if (nearest > tile->farthest)
                continue;
            for (unsigned rays = rays_within(&r, x, y); rays; rays &= rays - 1) {
                if (nearest <= tile->depth[__builtin_ctz(rays)])
                    return true;
            }
        }
    }
    return false;
}

typedef struct packet {
    struct RTCRayHit16 rays;
    alignas(64) int valid[CB_TILE_RAYS];
    bool coherent;
} packet;

static void intersect(RTCScene scene, packet *p)
{
#if CB_EMBREE_VERSION >= 4
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    if (p->coherent)
        arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcIntersect16(p->valid, scene, &p->rays, &arguments);
#else
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    if (p->coherent)
        context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    rtcIntersect16(p->valid, scene, &context, &p->rays);
#endif
}

static void aim_packet(const cb_depth *depth, packet *p, int32_t x, int32_t y)
{
    static const float column[CB_TILE_RAYS] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
    static const float row[CB_TILE_RAYS] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    float *const directions[3] = {p->rays.ray.dir_x, p->rays.ray.dir_y, p->rays.ray.dir_z};
    for (int axis = 0; axis < 3; axis++) {
        const float right = depth->ray_right[axis], down = depth->ray_down[axis];
        const float first = depth->first_ray[axis] + right * (float)x + down * (float)y;
        for (int i = 0; i < CB_TILE_RAYS; i++)
            directions[axis][i] = first + right * column[i] + down * row[i];
    }
    const float near = depth->near_plane;
    for (int i = 0; i < CB_TILE_RAYS; i++)
        p->rays.ray.tnear[i] = near;
}

/* Returns the rays that met the back of a face, each now set to start beyond it. */
static unsigned cast_packet(RTCScene scene, packet *p, cb_depth_tile *tile, unsigned rays)
{
    static const unsigned bit[CB_TILE_RAYS] = {1,   2,   4,    8,    16,   32,   64,    128,
                                               256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    struct RTCRay16 *ray = &p->rays.ray;
    const struct RTCHit16 *hit = &p->rays.hit;
    for (int i = 0; i < CB_TILE_RAYS; i++) {
        p->valid[i] = rays & bit[i] ? -1 : 0;
        ray->tfar[i] = INFINITY;
        p->rays.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    }
    intersect(scene, p);
    unsigned hits = 0, backs = 0;
    for (int i = 0; i < CB_TILE_RAYS; i++) {
        const float facing = hit->Ng_x[i] * ray->dir_x[i] + hit->Ng_y[i] * ray->dir_y[i] +
                             hit->Ng_z[i] * ray->dir_z[i];
        hits |= bit[i] & -(unsigned)(hit->geomID[i] != RTC_INVALID_GEOMETRY_ID);
        backs |= bit[i] & -(unsigned)(facing > 0);
    }
    backs &= hits;
    for (unsigned left = backs; left; left &= left - 1)
        ray->tnear[__builtin_ctz(left)] = ray->tfar[__builtin_ctz(left)] * 1.00001F;
    for (unsigned left = hits & ~backs; left; left &= left - 1)
        tile->depth[__builtin_ctz(left)] = ray->tfar[__builtin_ctz(left)];
    tile->flying &= ~hits | backs;
    return backs;
}

uint64_t cb_depth_cast(cb_depth *depth, RTCScene scene, const float corner[3],
                       const cb_eye_box *box)
{
    /* Less nearly half a pixel, the footprint touches the pixels whose rays it holds. */
    const footprint print = footprint_of(depth, box);
    rectangle r;
    if (!pixels_under(depth, &print, -0.46F, &r))
        return 0;
    packet p = {.coherent = print.nearest * depth->tile_slope < COHERENT_BLOCKS};
    for (int i = 0; i < CB_TILE_RAYS; i++) {
        p.rays.ray.org_x[i] = -corner[0];
        p.rays.ray.org_y[i] = -corner[1];
        p.rays.ray.org_z[i] = -corner[2];
        p.rays.ray.mask[i] = UINT32_MAX;
    }
    uint64_t cast = 0;
    for (int32_t y = r.min[1] & ~3; y <= r.max[1]; y += CB_TILE) {
        for (int32_t x = r.min[0] & ~3; x <= r.max[0]; x += CB_TILE) {
            cb_depth_tile *tile = tile_at(depth, x, y);
            unsigned rays = tile->flying ? tile->flying & rays_within(&r, x, y) : 0;
            if (!rays)
                continue;
            cast += (uint64_t)__builtin_popcount(rays);
            aim_packet(depth, &p, x, y);
            for (int round = 0; rays && round <= MAX_BACK_FACES; round++)
                rays = cast_packet(scene, &p, tile, rays);
            if (tile->flying)
                continue;
            float farthest = 0;
            for (int i = 0; i < CB_TILE_RAYS; i++)
                farthest = CB_MAX(farthest, tile->depth[i]);
            tile->farthest = farthest;
        }
    }
    return cast;
}

void cb_depth_copy(const cb_depth *depth, float *pixels)
{
    for (int32_t y = 0; y < depth->height; y++) {
        for (int32_t x = 0; x < depth->width; x++)
            *pixels++ = tile_at(depth, x, y)->depth[y % CB_TILE * CB_TILE + x % CB_TILE];
    }
}
