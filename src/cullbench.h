/* libcullbench: occlusion culling and meshing for worlds of 16x16x16 chunks.
 *
 * Axes are right-handed with y up, and block i covers [i, i + 1). The library has no global
 * state: different objects may be used from different threads, and one object from one thread at
 * a time unless a function says more. A function that can fail returns false or NULL and fills in
 * the cb_error it was given.
 *
 * An engine needs the first part: cameras, scenes, views, and what follows from a view. The second
 * is a shorter way for tools and prototypes. The third is for writing a culler or measuring one. */
#ifndef CULLBENCH_H
#define CULLBENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On Windows, define CB_DLL to use the library as a DLL, and CB_BUILDING_DLL to build it as one.
 * A static library or the drop-in file needs neither. */
#if defined(_WIN32)
#define CB_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define CB_EXPORT __attribute__((visibility("default")))
#else
#define CB_EXPORT
#endif
#if !defined(_WIN32) || defined(CB_BUILDING_DLL)
#define CB_API CB_EXPORT
#elif defined(CB_DLL)
#define CB_API __declspec(dllimport)
#else
#define CB_API
#endif

#define CB_VERSION 300 /* 10000 * major + 100 * minor + patch */

#define CB_CHUNK_SIZE 16
#define CB_CHUNK_ROWS 256
#define CB_CHUNK_BLOCKS 4096
#define CB_MAX_DISTANCE 128      /* in chunks, or in nodes of one level: how far a culler goes */
#define CB_MAX_LOD_DISTANCE 4096 /* in chunks: how far a camera sees */
#define CB_MAX_LEVEL 12
#define CB_MAX_COORDINATE 1000000000 /* in blocks, either side of zero */
#define CB_MAX_OVERHANG 64           /* in blocks */

/* ======== For engines ======== */

/* ---- Errors ---- */

typedef enum cb_status {
    CB_OK,
    CB_ERR_INPUT,       /* malformed, truncated or corrupt data */
    CB_ERR_IO,          /* a file could not be read or written */
    CB_ERR_USAGE,       /* a bad option or argument */
    CB_ERR_LIMIT,       /* past a stated limit */
    CB_ERR_MEMORY,      /* out of memory */
    CB_ERR_UNSUPPORTED, /* needs a feature that this build lacks */
} cb_status;

typedef struct cb_error {
    cb_status status;
    char message[2048];
} cb_error;

/* ---- Blocks and chunks ---- */

typedef enum cb_block_class {
    CB_AIR,    /* not drawn */
    CB_OPAQUE, /* a full cube that hides what is behind it */
    CB_CLEAR,  /* drawn, hides nothing */
} cb_block_class;

/* A chunk's coordinates: those of its lowest block, divided by 16. */
typedef struct cb_chunk_pos {
    int32_t x, y, z;
} cb_chunk_pos;

/* A node of level L has 16 cells a side, and each cell is 2^L blocks wide. A chunk is a node of
 * level 0. Its coordinates are those of its lowest block, divided by its own width, and a
 * cb_chunk_pos holds its level too, in the top bits of y. Any call that takes a chunk's position
 * takes a node's, and then a cell stands for each block. Lists hold nodes only if the scene does.
 */
#define CB_LEVEL_SHIFT 27

static inline cb_chunk_pos cb_node(int level, int32_t x, int32_t y, int32_t z)
{
    const cb_chunk_pos node = {x, (int32_t)((uint32_t)y + ((uint32_t)level << CB_LEVEL_SHIFT)), z};
    return node;
}

static inline int cb_node_level(cb_chunk_pos node)
{
    return (int)(((uint32_t)node.y + (1U << (CB_LEVEL_SHIFT - 1))) >> CB_LEVEL_SHIFT);
}

/* Its coordinates without the level. */
static inline cb_chunk_pos cb_node_place(cb_chunk_pos node)
{
    return cb_node(-cb_node_level(node), node.x, node.y, node.z);
}

/* side / 2 is the axis, and side ^ 1 the opposite side. */
typedef enum cb_side { CB_NEG_X, CB_POS_X, CB_NEG_Y, CB_POS_Y, CB_NEG_Z, CB_POS_Z } cb_side;
#define CB_SIDES 6

/* In world space, in blocks. */
typedef struct cb_box {
    double min[3], max[3];
} cb_box;

/* ---- Cameras ---- */

/* The eye, with angles in degrees: forward = (-sin yaw cos pitch, -sin pitch, cos yaw cos pitch).
 * Positive roll turns the camera clockwise as seen from behind it. */
typedef struct cb_pose {
    double x, y, z, yaw, pitch, roll;
} cb_pose;

typedef struct cb_lens {
    double fov; /* vertical, in degrees */
    int32_t width_px, height_px;
    int32_t distance; /* chunks this far from the eye's chunk, on every axis, are in range */
} cb_lens;

/* A camera's kind is a set of these bits, and a plain one has none. */
enum { CB_CAMERA_OBLIQUE = 1, CB_CAMERA_ORTHOGRAPHIC = 2 };

/* Only chunks in range are drawn or hide anything. A cube holds those within `distance` of the
 * eye's chunk on every axis. A sphere holds those whose nearest point is less than `range_blocks`
 * from the eye. A cylinder asks that of the level distance, and of the height, apart.
 * Nodes go by the same rules at their own scale, with `distance` rounded up to whole nodes. */
typedef enum cb_range_shape { CB_RANGE_CUBE, CB_RANGE_CYLINDER, CB_RANGE_SPHERE } cb_range_shape;

/* Filled in by the functions below. */
typedef struct cb_camera {
    double eye[3];
    double right[3], up[3], forward[3]; /* unit vectors; right = forward x up */
    /* The screen's edges: slopes from forward, or if orthographic, blocks from the eye. */
    double tan_half_x, tan_half_y;
    double near_plane; /* p is drawn when near_normal . (p - eye) >= near_plane */
    int32_t width_px, height_px;
    int32_t distance;
    cb_chunk_pos chunk;    /* the chunk that holds the eye */
    double near_normal[3]; /* a unit vector: forward, unless the camera is oblique */
    uint32_t kind;
    cb_range_shape range; /* a round one lies within the cube */
    double range_blocks;
    /* The engine's depth of p, in blocks, is depth_axis . (p - eye) + eye_depth. */
    double depth_axis[3], eye_depth;
} cb_camera;

/* The near plane is at 0.05. */
CB_API bool cb_camera_from_pose(cb_camera *camera, const cb_pose *pose, const cb_lens *lens,
                                cb_error *error);

/* A camera whose rays are parallel, with a screen `height` blocks high around the eye. The near
 * plane is at 0.05, and lens->fov is unused. */
CB_API bool cb_camera_orthographic(cb_camera *camera, const cb_pose *pose, const cb_lens *lens,
                                   double height, cb_error *error);

/* Puts the near plane through `point`, for a mirror or a portal. Only the side that `normal` points
 * to is drawn or hides anything. The eye must be on the other side; an orthographic camera need
 * only look toward the drawn one. A failure leaves the camera as it was. */
CB_API bool cb_camera_set_near_plane(cb_camera *camera, const double normal[3],
                                     const double point[3], cb_error *error);

/* Makes the range reach `blocks` from the eye, and sets the distance to the least that holds it. 0
 * is 16 times the camera's distance. A failure leaves the camera as it was. */
CB_API bool cb_camera_set_range(cb_camera *camera, cb_range_shape shape, double blocks,
                                cb_error *error);

/* The depth in clip space of the near plane, then of the far one. */
typedef enum cb_clip_depth {
    CB_CLIP_MINUS_ONE_TO_ONE,
    CB_CLIP_ZERO_TO_ONE,
    CB_CLIP_ONE_TO_ZERO,
} cb_clip_depth;

/* From any view and projection whose product has one eye, or parallel rays. Both are column-major
 * and applied to column vectors, and the view starts from blocks. The camera is the centred frustum
 * that holds all they draw. An orthographic projection's eye, which the range is counted from, is
 * the view's origin moved onto the centre line of its box, and into the box if it lies well
 * outside. lens->fov is unused. */
CB_API bool cb_camera_from_matrices(cb_camera *camera, const double view[16],
                                    const double projection[16], cb_clip_depth clip_depth,
                                    const cb_lens *lens, cb_error *error);

/* ---- Scenes ----
 *
 * A scene holds what a culler needs to know of each chunk, and nothing else of the world. Calls
 * that take a scene that is not const, and creating or destroying a view, change it: make them
 * from one thread at a time, while none of its views is in use.
 *
 * Set the `size` that starts a struct to its sizeof, and zero the members that you do not use.
 * Later releases only add members at the end. */

typedef struct cb_scene cb_scene;
typedef struct cb_job cb_job;

/* Any thread that uses the scene may call these. `alignment` is a power of two, at most 64. */
typedef void *cb_allocate_function(void *user, size_t size, size_t alignment);
typedef void cb_release_function(void *user, void *block, size_t size);

typedef struct cb_scene_setup {
    uint32_t size;
    int32_t max_distance; /* cameras may have any distance up to this; see cb_scene_set_distance */
    const char *spec;     /* as for --culler: "beam:quality=best", "graph+raster". NULL is "beam" */
    /* Both or neither. They serve the scene, its views and its prepared chunks. */
    cb_allocate_function *allocate;
    cb_release_function *release;
    void *user;
    /* For raster:async=on: has another thread call cb_job_run, and returns when that has ended. It
     * may do other work meanwhile. With NULL, the job runs where it is made. */
    void (*run_job)(void *user, cb_job *job);
    const cb_chunk_pos *bounds; /* NULL, or the world's least chunk and its greatest */
    /* Promises that a chunk is committed or invalidated in the same frame as any change to its
     * borders. Otherwise nothing is hidden behind a side whose neighbour lacks the blocks that the
     * border had, since rays get into the rock there without meeting a face. */
    bool trusts_borders;

    /* The rest are for measuring. With links, the spec is unused. */
    const struct cb_link *links;
    size_t link_count;
    uint64_t (*now_ns)(void); /* the clock for stage times; with NULL they are 0 */
} cb_scene_setup;

CB_API cb_scene *cb_scene_create(const cb_scene_setup *setup, cb_error *error);
/* Also destroys the views that are left. Commit or discard every prepared chunk first. */
CB_API void cb_scene_destroy(cb_scene *scene);
/* Changes max_distance, and with it the memory of views and shadows, which forget earlier frames.
 * Run every job that was taken, and let it end, first. If memory runs out, frames fail too
 * until a later call succeeds. Fails with CB_ERR_UNSUPPORTED if a plug-in has no set_distance. */
CB_API bool cb_scene_set_distance(cb_scene *scene, int32_t max_distance, cb_error *error);

/* A chunk as bits. Row y * 16 + z holds block x in bit x. A NULL array is all zeroes. */
typedef struct cb_chunk_rows {
    uint32_t size;
    cb_chunk_pos pos;
    const uint16_t *opaque; /* CB_CHUNK_ROWS rows */
    /* Blocks with anything in the mesh. Opaque ones may be left out, and so should the inside of a
     * body of water. */
    const uint16_t *drawn;
    /* For each cb_side, 16 rows: the neighbour's opaque blocks that touch this chunk. Sides along
     * x: row y, bit z. Along y: row z, bit x. Along z: row y, bit x. */
    const uint16_t *borders[CB_SIDES];
    float overhang;  /* how far the model of any `drawn` block sticks out of it, in blocks */
    bool has_entity; /* the chunk is kept whenever any part of its box can be seen */
    /* NULL, or CB_CHUNK_ROWS rows for each cb_side: the `drawn` blocks that are not opaque and have
     * a face on that side. Without it, they have one toward every block that is not opaque. */
    const uint16_t *clear_faces;
    const cb_box *models; /* NULL, or in place of `overhang`, the bounds of what sticks out */
    uint64_t handle;      /* the engine's own, for cb_view_handles: a pointer or an index, say */
} cb_chunk_rows;

/* A chunk as the engine's own array of block ids. */
typedef struct cb_chunk_blocks {
    uint32_t size;
    cb_chunk_pos pos;
    const void *blocks; /* the id of the chunk's lowest block */
    /* For each cb_side, the lowest block of the neighbour's layer that touches this chunk, in an
     * array with the same strides. NULL is air. */
    const void *borders[CB_SIDES];
    const uint8_t *classes; /* a cb_block_class for each id */
    const float *overhangs; /* NULL, or for each id how far its model sticks out, in blocks */
    uint32_t id_count;
    uint32_t id_bytes;  /* 1, 2 or 4: ids are unsigned */
    int32_t strides[3]; /* in ids, from a block to the next along x, y and z */
    bool has_entity;
    /* NULL, or for each id, 1 if two such blocks have no faces between them, as water has none.
     * Other clear blocks have a face toward every block that is not opaque, as leaves have. */
    const uint8_t *seamless;
    uint64_t handle; /* as in cb_chunk_rows */
} cb_chunk_blocks;

/* One chunk's culling data, for the scene that prepared it. */
typedef struct cb_prepared cb_prepared;

/* Any thread may run these three, during any other call but cb_scene_destroy. They keep no pointer
 * to the engine's data. */
CB_API cb_prepared *cb_scene_prepare_rows(const cb_scene *scene, const cb_chunk_rows *chunk,
                                          cb_error *error);
CB_API cb_prepared *cb_scene_prepare_blocks(const cb_scene *scene, const cb_chunk_blocks *chunk,
                                            cb_error *error);
CB_API void cb_scene_discard(const cb_scene *scene, cb_prepared *prepared);

/* Puts the chunk in place of what its position had. Call it when the matching mesh is uploaded. It
 * takes `prepared` even if it runs out of memory, which removes the chunk. */
CB_API bool cb_scene_commit(cb_scene *scene, cb_prepared *prepared, cb_error *error);
/* For a mesh that changes before its chunk is prepared. Until its next commit the chunk is kept
 * whenever its box can be seen. It hides nothing, unless every such call since the last commit had
 * `still_hides`, which says that the mesh still hides all that it did: no opaque block was taken
 * away, and no face left out for a neighbour that is not drawn yet. */
CB_API bool cb_scene_invalidate(cb_scene *scene, cb_chunk_pos pos, bool still_hides,
                                cb_error *error);
/* The chunk, or every chunk, is air now. */
CB_API void cb_scene_remove(cb_scene *scene, cb_chunk_pos pos);
CB_API void cb_scene_reset(cb_scene *scene);
/* Says that a batch of changes is over, for a culler that puts off work until then. The built-in
 * ones do not need it. */
CB_API bool cb_scene_loaded(cb_scene *scene, cb_error *error);

/* Rises whenever a chunk changes. */
CB_API uint64_t cb_scene_revision(const cb_scene *scene);
/* The bytes that the scene, its views and its prepared chunks hold. */
CB_API size_t cb_scene_memory(const cb_scene *scene);

/* ---- Views ----
 *
 * A view is one camera's working memory and last result. Each is for one thread at a time, and
 * the views of a scene can cull at once. */

typedef struct cb_view cb_view;

CB_API cb_view *cb_view_create(cb_scene *scene, cb_error *error);
CB_API void cb_view_destroy(cb_view *view);

/* Gives the chunks to draw from front to back: none can hide one that comes before it. The array
 * is the view's, and lasts until it culls again, even if the scene changes. Allocates nothing.
 * Fails with CB_ERR_UNSUPPORTED if the scene's culler cannot do the camera's kind. */
CB_API bool cb_view_cull(cb_view *view, const cb_camera *camera, const cb_chunk_pos **chunks,
                         size_t *count, cb_error *error);

/* For each chunk of the last cb_view_cull, a height from 0 to 15: no face of a block under it can
 * be seen. NULL if the culler gave none. The array lasts as long as that of the chunks. */
CB_API const uint8_t *cb_view_floors(const cb_view *view);

/* For each chunk of the view's last list, from a frame or a region query, the handle of its last
 * commit, or 0 if it has had none. The array lasts as long as that list. */
CB_API const uint64_t *cb_view_handles(const cb_view *view);

/* Writes 1 to visible[i] unless boxes[i] is certainly hidden from the last camera culled, or is
 * outside its frustum or range. Once a chunk changes, every box is visible until the next frame.
 * Allocates nothing. Threads may share a view for this call. */
CB_API void cb_view_test_boxes(const cb_view *view, const cb_box *boxes, size_t count,
                               uint8_t *visible);

/* Forgets every earlier frame. */
CB_API void cb_view_reset(cb_view *view);

/* ---- Jobs ----
 *
 * With beam:reuse=ahead, a view prepares its next answer as a job, for the engine to run where it
 * likes. Results are right whenever a job runs, and if none ever does. */

struct cb_job {
    uint32_t size;
    void (*run)(cb_job *job); /* for cb_job_run */
};

/* Call after cb_view_cull, on the same thread, until it gives NULL. It may allocate. Run each job
 * once, and let it end, before the view is destroyed. */
CB_API cb_job *cb_view_take_job(cb_view *view);
/* Any thread may run this, during any other call. The job reads the scene as it was when taken, so
 * changes do not wait for it. */
CB_API void cb_job_run(cb_job *job);

/* ---- Regions: what a server may have to send to a player ---- */

#define CB_MAX_REGION_SIDE 8 /* in blocks */

typedef struct cb_region_query {
    uint32_t size;
    int32_t distance; /* the range, round each eye's own chunk */
    cb_box eyes;      /* those within opaque blocks see nothing */
    /* Optional. visible[i] becomes 1 unless boxes[i] is certainly hidden from every eye. */
    const cb_box *boxes;
    size_t box_count;
    uint8_t *visible;
} cb_region_query;

/* Gives the chunks, and no coarser nodes, that may be seen from anywhere in the box, in any
 * direction, in no set order. The array lasts until the view's next query. It may allocate, and it
 * ends the view's last frame. Fails with CB_ERR_UNSUPPORTED unless the scene's culler has beam in
 * it. */
CB_API bool cb_view_cull_region(cb_view *view, const cb_region_query *query,
                                const cb_chunk_pos **chunks, size_t *count, cb_error *error);

/* ---- Shadows ----
 *
 * A view's chunks are not its shadow casters: a hill behind the camera shades the ground ahead. A
 * cb_shadow finds the casters for one shadow map, from the view's last result. Each is for one
 * thread at a time, and those of a view can cull at once while the view itself is not culling. */

typedef struct cb_shadow cb_shadow;

#define CB_MAX_FILTER_RADIUS 1024 /* in blocks */

typedef struct cb_sun {
    uint32_t size;
    double toward[3]; /* from the world to the sun; any length but 0 */
    /* How far from a visible point the shadow map is read, in blocks: the filter's reach, plus any
     * offset along the normal and the size of a texel. */
    double filter_radius;
    /* A cascade: only points between these depths receive shadows. They are in blocks, along
     * forward from a pose's eye, or along a view matrix's z from its origin. A 0 leaves that end
     * open. */
    double from_depth, to_depth;
    /* What receives shadows besides the view's chunks, such as the mobs that are drawn. The array
     * is read only during the call. */
    const cb_box *receivers;
    size_t receiver_count;
} cb_sun;

/* These two change the scene. Destroying a view also destroys its shadows. */
CB_API cb_shadow *cb_shadow_create(cb_view *view, cb_error *error);
CB_API void cb_shadow_destroy(cb_shadow *shadow);

/* Gives the chunks to draw into the shadow map, nearest the sun first. Cull the view first, and
 * again if a chunk has changed since. A culler with no shadow pass gives all that touch the frustum
 * swept toward the sun. The array lasts until this shadow culls again. Allocates nothing. */
CB_API bool cb_shadow_cull(cb_shadow *shadow, const cb_sun *sun, const cb_chunk_pos **chunks,
                           size_t *count, cb_error *error);

/* As cb_view_handles, for the last list of casters. */
CB_API const uint64_t *cb_shadow_handles(const cb_shadow *shadow);

/* Writes 1 to casts[i] unless boxes[i] certainly shades no receiver of the last cb_shadow_cull, or
 * is itself in shadow. Once a chunk changes, every box casts until the next one. Allocates nothing.
 * Threads may share a shadow for this call. */
CB_API void cb_shadow_test_boxes(const cb_shadow *shadow, const cb_box *boxes, size_t count,
                                 uint8_t *casts);

/* ---- Dumps ----
 *
 * Writes chunks and cameras to a scene file that `cullbench run FILE` replays. Chunks are given as
 * for cb_scene_prepare_rows or cb_scene_prepare_blocks. One given after a camera is an edit before
 * the next camera, and an empty one removes the chunk. */

typedef struct cb_dump cb_dump;

/* NULL on failure, which the other calls accept. They report nothing before cb_dump_close. */
CB_API cb_dump *cb_dump_open(const char *file, cb_error *error);
CB_API void cb_dump_rows(cb_dump *dump, const cb_chunk_rows *chunk);
CB_API void cb_dump_blocks(cb_dump *dump, const cb_chunk_blocks *chunk);
CB_API void cb_dump_camera(cb_dump *dump, const cb_camera *camera, double seconds);
/* Frees the dump. The file appears whole, or else this gives the first error. */
CB_API bool cb_dump_close(cb_dump *dump, cb_error *error);

/* ======== The shorter way ======== */

/* ---- Worlds ---- */

/* An index into a world's table of blocks. 0 is air. */
typedef uint16_t cb_block;

typedef struct cb_world cb_world;

/* An empty world, in which every chunk is air. NULL when out of memory. */
CB_API cb_world *cb_world_create(void);
CB_API void cb_world_destroy(cb_world *world);

/* Finds or adds the block with this name and class. The name is copied. */
CB_API bool cb_world_add_block(cb_world *world, const char *name, cb_block_class block_class,
                               cb_block *block, cb_error *error);

/* Says how far the block's model sticks out of it, in blocks, from 0 to CB_MAX_OVERHANG. A culler
 * learns of it when it next reads a chunk. */
CB_API bool cb_world_set_overhang(cb_world *world, cb_block block, float overhang, cb_error *error);

/* Says that two such clear blocks have no faces between them, as water has none, so that a culler
 * need not keep the inside of a lake. The meshers never make such faces. */
CB_API bool cb_world_set_seamless(cb_world *world, cb_block block, bool seamless, cb_error *error);

/* Copies in a chunk, indexed (y * 16 + z) * 16 + x. NULL for `blocks` means all air. A chunk with
 * an entity is drawn whenever any part of its box can be seen. */
CB_API bool cb_world_set_chunk(cb_world *world, cb_chunk_pos pos, const cb_block *blocks,
                               bool has_entity, cb_error *error);

/* ---- Cullers: a scene with one view, fed from a cb_world ---- */

typedef struct cb_culler cb_culler;

/* `spec` is what --culler takes: "beam", "beam:quality=best", "graph+raster". Cameras may have
 * any distance up to max_distance. */
CB_API cb_culler *cb_culler_create(const char *spec, int32_t max_distance, cb_error *error);
CB_API void cb_culler_destroy(cb_culler *culler);

/* Replaces the culler's chunks with the world's. The culler keeps no pointer to the world. */
CB_API bool cb_culler_load_world(cb_culler *culler, const cb_world *world, cb_error *error);

/* Call after a chunk was set or emptied: reads it and its six neighbours again. */
CB_API bool cb_culler_update_chunk(cb_culler *culler, const cb_world *world, cb_chunk_pos pos,
                                   cb_error *error);

/* As cb_view_cull, cb_view_test_boxes and cb_view_reset. */
CB_API bool cb_culler_cull(cb_culler *culler, const cb_camera *camera, const cb_chunk_pos **chunks,
                           size_t *count, cb_error *error);
CB_API void cb_culler_test_boxes(const cb_culler *culler, const cb_box *boxes, size_t count,
                                 uint8_t *visible);
CB_API void cb_culler_reset(cb_culler *culler);

/* The culler's own view, for cb_shadow_create. Do not destroy it. */
CB_API cb_view *cb_culler_view(cb_culler *culler);

/* ---- Meshers ---- */

/* One chunk and the touching layers of its six neighbours, as rows of bits. A mask's row
 * y * 16 + z holds block x in bit x. */
typedef struct cb_snapshot {
    cb_chunk_pos pos;
    bool has_entity;
    bool has_faces;
    uint16_t opaque_count;
    uint16_t clear_count;
    uint16_t opaque[CB_CHUNK_ROWS];
    uint16_t clear[CB_CHUNK_ROWS];
    uint16_t faces[CB_SIDES][CB_CHUNK_ROWS]; /* blocks with a visible face on that side */
    uint16_t surface[CB_CHUNK_ROWS];         /* blocks with a visible face on any side */
    /* The neighbours' opaque blocks that touch this chunk. Sides along x: row y, bit z. Along y:
     * row z, bit x. Along z: row y, bit x. */
    uint16_t border[CB_SIDES][CB_CHUNK_SIZE];
} cb_snapshot;

typedef enum cb_mesher { CB_MESHER_NAIVE, CB_MESHER_GREEDY, CB_MESHER_BINARY } cb_mesher;

/* The faces on one side of a box of blocks, one block thick, within a chunk. */
typedef struct cb_quad {
    uint8_t min[3];  /* the box's lowest block, 0 to 15 */
    uint8_t size[3]; /* 1 along the side's axis */
    uint8_t side;    /* a cb_side */
    uint8_t opaque;  /* 0 for faces of clear blocks */
    cb_block block;  /* 0 from the binary mesher, which merges on shape alone */
} cb_quad;

#define CB_MAX_QUADS (CB_SIDES * CB_CHUNK_BLOCKS)

/* Both write at most CB_MAX_QUADS quads, return how many, and allocate nothing. Threads may share
 * a world for this call. The second runs the binary mesher. */
CB_API size_t cb_mesh_chunk(const cb_world *world, cb_chunk_pos pos, cb_mesher mesher,
                            cb_quad *quads);
CB_API size_t cb_mesh_snapshot(const cb_snapshot *snapshot, cb_quad *quads);

/* ======== For writing and measuring cullers ======== */

/* ---- The table behind every culler, built in or loaded ---- */

#define CB_MAX_CHAIN 4  /* cullers in one scene */
#define CB_MAX_NAMES 64 /* options, stages or counters in one table */

typedef enum cb_isa {
    CB_ISA_AUTO,
    CB_ISA_SCALAR,
    CB_ISA_SSE4,
    CB_ISA_AVX2,
    CB_ISA_AVX512,
    CB_ISA_NEON,
    CB_ISA_SIMD128, /* WebAssembly */
} cb_isa;

typedef enum cb_option_type {
    CB_OPTION_SWITCH,  /* on or off; its number is 1 or 0 */
    CB_OPTION_INTEGER, /* from min to max */
    CB_OPTION_REAL,    /* from min to max */
    CB_OPTION_CHOICE,  /* one of `choices`; its number is the index */
    CB_OPTION_TEXT,
} cb_option_type;

typedef struct cb_option {
    const char *key;
    cb_option_type type;
    const char *fallback; /* the default, as a user would write it; NULL if the culler decides */
    const char *help;
    double min, max;
    const char *choices; /* "fast|default|best" */
} cb_option;

typedef struct cb_option_value {
    const char *text; /* NULL if neither given nor defaulted; lasts as long as the culler */
    double number;
    bool given;
} cb_option_value;

typedef struct cb_culler_setup {
    const cb_option_value *values; /* checked already, in the order of the table's options */
    cb_isa isa;                    /* one that this CPU has, or CB_ISA_AUTO */
    int32_t max_distance;
    void *host; /* from its cb_link; NULL for a plug-in */
    /* From the cb_scene_setup. run_job is never NULL, and `bounds` lasts for the call only. */
    void (*run_job)(void *user, cb_job *job);
    void *user;
    const cb_chunk_pos *bounds;
    int32_t level; /* see by_level */
    void *first;   /* NULL at level 0, and otherwise the culler that was made for that */
} cb_culler_setup;

typedef struct cb_culler_traits {
    bool lossy;      /* may drop a chunk that can be seen */
    bool background; /* works on another thread, and fills in main_ns */
    cb_isa isa;      /* the kernels in use */
    /* The range of the engine that it comes from, as for cb_camera_set_range. Replay gives its
     * cameras this one, cut to their distance, unless --range says otherwise. */
    cb_range_shape range;
    double range_blocks;
    /* No occluder reaches into a snapshot's border. Where one does, it must be from a block of the
     * chunk's own, and the scene tests more boxes while a neighbour is missing. */
    bool ignores_borders;
} cb_culler_traits;

typedef struct cb_cull_request {
    const cb_camera *camera;
    uint64_t frame; /* counted from the view's last reset, or from cb_view_set_frame */
    /* NULL, or the chunks that an earlier culler dropped: bit cb_range_index(camera, pos), counted
     * from the low bit of word 0. They need no test, but still hide things. */
    const uint64_t *dropped;
    uint64_t (*now_ns)(void); /* a clock for stage times */
    /* NULL, or with by_level, the view that has just culled the last finer level. What it found
     * holds for this level too, as far as it rests on nodes under finer_reach of theirs from the
     * eye's along x and z. */
    const void *finer;
    int32_t finer_reach;
} cb_cull_request;

/* The host owns the arrays, and zeroes all but `chunks` before each call. */
typedef struct cb_cull_result {
    /* The chunks kept, each once, in any order. There is room for every chunk in range that was
     * committed or invalidated and not removed; give no others. */
    cb_chunk_pos *chunks;
    size_t count;
    uint64_t *stage_ns; /* in the order of the table's stages */
    uint64_t *counters; /* in the order of the table's counters; the same on every machine */
    uint64_t main_ns;   /* the calling thread's share of a background culler's time */
    /* Optional. Set it if all that test_boxes hid in the last frame is still hidden. */
    bool hides_as_before;
    /* Optional: as from cb_view_floors. The array has the same room as `chunks`, and is not zeroed.
     * It counts only if the culler sets has_floors. */
    uint8_t *floors;
    bool has_floors;
} cb_cull_result;

/* Everything that it points to lasts for the call only. */
typedef struct cb_caster_request {
    uint32_t size;
    const cb_camera *camera; /* of any kind in the table's camera_kinds */
    /* Checked already. `toward` is a unit vector, and an open end of the cascade is infinite. */
    const cb_sun *sun;
    const cb_chunk_pos *chunks; /* the view's result, whose surfaces receive shadows */
    size_t chunk_count;
    const cb_box *models; /* so do these bounds of the models that stick out of those chunks */
    size_t model_count;
} cb_caster_request;

typedef struct cb_debug_occluder {
    cb_box box;
    cb_chunk_pos chunk;
    int32_t level;
} cb_debug_occluder;

/* What the last frame used. The arrays are the culler's, and last until its next call. */
typedef struct cb_culler_debug {
    /* Covers the screen, top row first: the depth along forward beyond which all is hidden, or
     * infinity. NULL if there is none. */
    const float *depth;
    int32_t width_px, height_px;
    const cb_debug_occluder *occluders;
    size_t occluder_count;
} cb_culler_debug;

#define CB_TABLE_VERSION 2

typedef struct cb_culler_table {
    uint32_t size;    /* sizeof(cb_culler_table); later releases only add members at the end */
    uint32_t version; /* CB_TABLE_VERSION */
    const char *name;
    const char *summary;
    /* Each list is NULL or ends with a NULL name. Stage "draw" becomes the column draw_ms. */
    const cb_option *options;
    const char *const *stages;
    const char *const *counters;

    void *(*create)(const cb_culler_setup *setup, cb_error *error);
    void (*destroy)(void *self);
    /* Optional. `traits` starts as conservative, scalar and in the foreground. */
    void (*describe)(const void *self, cb_culler_traits *traits);
    /* Optional. Forgets all that was carried from frame to frame. Chunks stay. */
    void (*reset)(void *self);

    /* Builds a chunk's data, which may be NULL. Pure: any thread may run it, during any other call.
     * Like commit and invalidate, it returns false when out of memory. */
    bool (*prepare)(const void *self, const cb_snapshot *snapshot, void **data);
    /* Frees prepared data that will not be committed. Any thread may run it. */
    void (*discard)(const void *self, void *data);
    /* Takes `data`, even on failure, in place of what the chunk had. `drawable` says whether the
     * chunk has a visible face or an entity. */
    bool (*commit)(void *self, cb_chunk_pos pos, void *data, bool drawable);
    /* The chunk, which may be new, has changed. Until its next commit it is drawable, is tested by
     * its whole box, and may hold rock anywhere, the eye's own block included. Its old data may go
     * on hiding things only while every such call has had `still_hides` set. */
    bool (*invalidate)(void *self, cb_chunk_pos pos, bool still_hides);
    /* The chunk is air now. The culler may never have heard of it. */
    void (*remove)(void *self, cb_chunk_pos pos);

    /* Allocates nothing and does no I/O. */
    void (*cull)(void *self, const cb_cull_request *request, cb_cull_result *result);
    /* Optional. Clears visible[i] where boxes[i] is certainly hidden from the last camera. */
    void (*test_boxes)(const void *self, const cb_box *boxes, size_t count, uint8_t *visible);
    /* Optional, and never timed. Returns false when out of memory. */
    bool (*debug)(void *self, cb_culler_debug *debug);

    /* The rest are optional, and a table whose size ends before them has none. */

    /* The keys of the switches that --opts, --ladder and --ablate turn, in the ladder's order. */
    const char *const *switches;
    /* NULL, or KEY=VALUE,... that every run of --ladder, --ablate and --all-opts gets unless the
     * spec sets the key: for an optimisation that would otherwise favour some of the runs. */
    const char *switch_conditions;
    /* A culler that can serve several views at once keeps each one's state apart. reset, cull,
     * test_boxes and debug then get the view in place of `self`, which they must not change.
     * The error of a create_view that returns NULL starts as "out of memory". */
    void *(*create_view)(const void *self, cb_error *error);
    void (*destroy_view)(void *view);
    /* Grows a view's buffers. Called for a new view, and for each after a commit or invalidate.
     * After it has run out of memory, the chunk is removed. */
    bool (*fit_view)(void *view);

    /* The CB_CAMERA_ bits that cull can take, alone or together. It is given no other kind. */
    uint32_t camera_kinds;

    /* A shadow pass: the first four or none. The first three are as for views. cull_casters is as
     * cull, but has no stages or counters. test_casters clears casts[i] where boxes[i]
     * certainly shades no receiver of the last request. */
    void *(*create_shadow)(const void *self, cb_error *error);
    void (*destroy_shadow)(void *shadow);
    bool (*fit_shadow)(void *shadow);
    void (*cull_casters)(void *shadow, const cb_caster_request *request, cb_cull_result *result);
    void (*test_casters)(const void *shadow, const cb_box *boxes, size_t count, uint8_t *casts);

    /* NULL unless the view has work to hand out. Such a culler says that it is `background`. */
    cb_job *(*take_job)(void *view);
    /* Answers a region query, which is checked already, and whose `visible` it only ever sets to 1.
     * The result has room for every chunk of the scene. It may allocate, and is false if that
     * fails. */
    bool (*cull_region)(void *view, const cb_region_query *query, cb_cull_result *result);

    /* NULL while all is well, or else why the culler has failed. It is asked after each cull, and
     * after any call that returns false, on that call's thread. */
    const char *(*failure)(const void *self);
    bool (*loaded)(void *self);         /* see cb_scene_loaded */
    size_t (*memory)(const void *self); /* the bytes that it holds, for cb_scene_memory */
    /* Changes the max_distance of the views and shadows to come; it has none at the time. Those of
     * such a culler are not made until the scene has a chunk. */
    void (*set_distance)(void *self, int32_t max_distance);

    /* Has `create` called again for each level of nodes. That culler gets the level's nodes as
     * chunks, with data that the first has prepared, and cameras scaled to match. Only the last
     * such link of a chain is used in this way. Without one, nodes get a frustum test. */
    bool by_level;
} cb_culler_table;

/* A plug-in is a shared library that defines this function. */
CB_EXPORT const cb_culler_table *cullbench_plugin(void);

/* Along one axis, from the eye to a chunk's nearest point. */
static inline double cb_gap_to_chunk(double eye, int32_t chunk)
{
    const double before = 16.0 * chunk - eye, after = eye - (16.0 * chunk + 16);
    return before > 0 ? before : after > 0 ? after : 0;
}

static inline bool cb_in_range(const cb_camera *camera, cb_chunk_pos pos)
{
    const int32_t d = camera->distance;
    const cb_chunk_pos c = camera->chunk;
    const bool in_cube = pos.x >= c.x - d && pos.x <= c.x + d && pos.y >= c.y - d &&
                         pos.y <= c.y + d && pos.z >= c.z - d && pos.z <= c.z + d;
    if (!in_cube || camera->range == CB_RANGE_CUBE)
        return in_cube;
    const double x = cb_gap_to_chunk(camera->eye[0], pos.x),
                 y = cb_gap_to_chunk(camera->eye[1], pos.y),
                 z = cb_gap_to_chunk(camera->eye[2], pos.z), reach = camera->range_blocks;
    const double height = camera->range == CB_RANGE_SPHERE ? y * y : 0;
    return y < reach && x * x + z * z + height < reach * reach;
}

/* Numbers the (2 * distance + 1)^3 chunks of the range's cube, x fastest, then z, then y. */
static inline size_t cb_range_index(const cb_camera *camera, cb_chunk_pos pos)
{
    const int32_t d = camera->distance;
    const int32_t side = 2 * d + 1;
    const int32_t row = (pos.y - camera->chunk.y + d) * side + (pos.z - camera->chunk.z + d);
    const int32_t index = row * side + (pos.x - camera->chunk.x + d);
    return (size_t)index;
}

static inline bool cb_already_dropped(const cb_cull_request *request, cb_chunk_pos pos)
{
    if (!request->dropped)
        return false;
    const size_t index = cb_range_index(request->camera, pos);
    return (request->dropped[index / 64] >> (index % 64)) & 1;
}

/* ---- Measuring a culler ---- */

/* The tables that a spec can name, ending with NULL. */
CB_API const cb_culler_table *const *cb_built_in_cullers(void);

/* One culler of a chain, for cb_scene_setup. */
typedef struct cb_link {
    const cb_culler_table *table; /* it is copied, but what it points to must outlast the scene */
    const char *options;          /* NULL, or KEY=VALUE,... */
    void *host;                   /* for the table's `create`, unless it is built in */
} cb_link;

typedef struct cb_culler_link {
    const cb_culler_table *table;  /* of this release's size */
    const cb_option_value *values; /* in the order of the table's options */
    cb_culler_traits traits;
} cb_culler_link;

typedef struct cb_culler_info {
    cb_culler_link links[CB_MAX_CHAIN];
    size_t link_count;
    bool lossy, background; /* of any link */
    /* Those of all links, in order. Links that use one name share its entry, as a sum. */
    const char **stages, **counters;
    size_t stage_count, counter_count;
} cb_culler_info;

/* It lasts as long as the scene. */
CB_API const cb_culler_info *cb_scene_describe(const cb_scene *scene);
/* What the last cb_view_cull gave, with stages and counters in the order of the cb_culler_info. */
CB_API const cb_cull_result *cb_view_result(const cb_view *view);
/* The last frame's buffers, from the last link that has any; all zeroes if none has. */
CB_API bool cb_view_debug(cb_view *view, cb_culler_debug *debug, cb_error *error);
/* Gives the next frame its number, for a replay that does not start at 0. */
CB_API void cb_view_set_frame(cb_view *view, uint64_t frame);

#ifdef __cplusplus
}
#endif
#endif
