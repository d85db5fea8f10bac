/* Walks over terraced hills with tunnels under them, and prints what is drawn. Hills.cs, Hills.java
 * and hills.mjs do the same through the bindings, and must print the same.
 *
 *     cc hills.c $(pkg-config --cflags --libs cullbench) -o hills && ./hills [CULLER] */
#include <cullbench.h>
#include <stdio.h>
#include <stdlib.h>

enum { AIR, STONE, GLASS, SIDE = 8, LAYERS = 3, FRAMES = 24, MOBS = 300 };

static cb_error error;
static cb_box mobs[MOBS];
static uint8_t visible[MOBS];

static bool report(bool ok)
{
    if (!ok)
        printf("error %d: %s\n", (int)error.status, error.message);
    return ok;
}

static void check(bool ok)
{
    if (!report(ok))
        exit(1);
}

static uint16_t block_at(int x, int y, int z)
{
    if (x < 0 || y < 0 || z < 0 || x >= SIDE * 16 || z >= SIDE * 16)
        return AIR;
    const int height = 20 + (x / 16 * 7 + z / 16 * 13) % 23;
    if (y > height || (y >= 8 && y < 12 && (x % 48 < 3 || z % 48 < 3)))
        return AIR;
    return y == height && x % 5 == 0 ? GLASS : STONE;
}

/* An engine would give a pointer to its chunk, or an index. */
static uint64_t handle_of(cb_chunk_pos pos)
{
    return (uint64_t)(pos.y * SIDE + pos.z) * SIDE + pos.x + 1;
}

static cb_prepared *prepare_rows(const cb_scene *scene, cb_chunk_pos pos)
{
    const int x0 = pos.x * 16, y0 = pos.y * 16, z0 = pos.z * 16;
    uint16_t opaque[256] = {0}, drawn[256] = {0}, borders[6][16] = {{0}};
    cb_chunk_rows chunk = {sizeof chunk, pos, opaque, drawn, .overhang = 0.5F};
    chunk.has_entity = pos.y == 2;
    chunk.handle = handle_of(pos);
    for (int a = 0; a < 16; a++) {
        for (int b = 0; b < 16; b++) {
            for (int x = 0; x < 16; x++) {
                opaque[a * 16 + b] |= (block_at(x0 + x, y0 + a, z0 + b) == STONE) << x;
                drawn[a * 16 + b] |= (block_at(x0 + x, y0 + a, z0 + b) == GLASS) << x;
            }
            for (int high = 0; high < 2; high++) {
                const int out = high * 17 - 1;
                borders[high][a] |= (block_at(x0 + out, y0 + a, z0 + b) == STONE) << b;
                borders[2 + high][a] |= (block_at(x0 + b, y0 + out, z0 + a) == STONE) << b;
                borders[4 + high][a] |= (block_at(x0 + b, y0 + a, z0 + out) == STONE) << b;
            }
        }
    }
    for (int side = 0; side < CB_SIDES; side++)
        chunk.borders[side] = borders[side];
    return cb_scene_prepare_rows(scene, &chunk, &error);
}

static cb_prepared *prepare_blocks(const cb_scene *scene, cb_chunk_pos pos)
{
    static const uint8_t classes[] = {CB_AIR, CB_OPAQUE, CB_CLEAR};
    static const float overhangs[] = {0, 0, 6};
    static const uint8_t seamless[] = {0, 0, 1};
    uint16_t ids[18 * 18 * 18];
    for (int i = 0; i < 18 * 18 * 18; i++)
        ids[i] = block_at(pos.x * 16 + i % 18 - 1, pos.y * 16 + i / 324 - 1,
                          pos.z * 16 + i / 18 % 18 - 1);
    const uint16_t *first = &ids[324 + 18 + 1];
    const cb_chunk_blocks chunk = {
        .size = sizeof chunk,
        .pos = pos,
        .blocks = first,
        .borders = {first - 1, first + 16, first - 324, first + 5184, first - 18, first + 288},
        .classes = classes,
        .overhangs = overhangs,
        .id_count = 3,
        .id_bytes = 2,
        .strides = {1, 324, 18},
        .has_entity = pos.x == 3,
        .seamless = seamless,
        .handle = handle_of(pos),
    };
    return cb_scene_prepare_blocks(scene, &chunk, &error);
}

/* An engine would use one of the two forms. */
static cb_prepared *prepare(const cb_scene *scene, cb_chunk_pos pos)
{
    cb_prepared *chunk =
        (pos.x + pos.z) % 2 ? prepare_blocks(scene, pos) : prepare_rows(scene, pos);
    check(chunk);
    return chunk;
}

static void print_chunks(const char *title, const cb_chunk_pos *chunks, const uint64_t *handles,
                         const uint8_t *floors, size_t count)
{
    printf("%s:", title);
    for (size_t i = 0; i < count; i++)
        printf(" %d,%d,%d#%d^%d", (int)chunks[i].x, (int)chunks[i].y, (int)chunks[i].z,
               (int)handles[i], floors ? floors[i] : 0);
    printf("\n");
}

static void print_answers(const char *title, const uint8_t *answers)
{
    printf("%s: ", title);
    for (int i = 0; i < MOBS; i++)
        printf("%d", answers[i]);
    printf("\n");
}

static void draw(cb_view *view, cb_shadow *shadow, const cb_camera *camera)
{
    const cb_chunk_pos *chunks = NULL;
    size_t count = 0;
    if (!report(cb_view_cull(view, camera, &chunks, &count, &error)))
        return;
    print_chunks("chunks", chunks, cb_view_handles(view), cb_view_floors(view), count);
    cb_view_test_boxes(view, mobs, MOBS, visible);
    print_answers("mobs", visible);

    const cb_sun sun = {sizeof sun, {3, 4, 1}, 2, 1, 40, mobs, 2};
    check(cb_shadow_cull(shadow, &sun, &chunks, &count, &error));
    print_chunks("casters", chunks, cb_shadow_handles(shadow), NULL, count);
    cb_shadow_test_boxes(shadow, mobs, MOBS, visible);
    print_answers("mobs that cast", visible);

    for (cb_job *job; (job = cb_view_take_job(view));)
        cb_job_run(job);
}

/* What a server would send to a player in one stretch of tunnel. */
static void query_region(cb_view *view)
{
    const cb_region_query query = {sizeof query, 5,    {{48, 8, 20}, {51, 12, 24}},
                                   mobs,         MOBS, visible};
    const cb_chunk_pos *chunks = NULL;
    size_t count = 0;
    if (!report(cb_view_cull_region(view, &query, &chunks, &count, &error)))
        return;
    print_chunks("region", chunks, cb_view_handles(view), NULL, count);
    print_answers("mobs", visible);
}

int main(int argc, char **argv)
{
    const cb_scene_setup setup = {sizeof setup, 4, .spec = argc > 1 ? argv[1] : "beam"};
    cb_scene *scene = cb_scene_create(&setup, &error);
    check(scene);
    cb_view *view = cb_view_create(scene, &error);
    check(view);
    cb_shadow *shadow = cb_shadow_create(view, &error);
    check(shadow);
    for (int i = 0; i < SIDE * SIDE * LAYERS; i++) {
        const cb_chunk_pos pos = {i % SIDE, i / (SIDE * SIDE), i / SIDE % SIDE};
        check(cb_scene_commit(scene, prepare(scene, pos), &error));
    }

    for (int i = 0; i < MOBS; i++) {
        const double x = i * 37 % 128, y = 8 + i % 5 * 9, z = i * 59 % 127;
        mobs[i] = (cb_box){{x, y, z}, {x + 1, y + 2, z + 1}};
    }

    check(cb_scene_set_distance(scene, 8, &error)); /* the player has turned it up */
    const cb_lens lens = {.fov = 70, .width_px = 1280, .height_px = 720, .distance = 8};
    cb_camera camera;
    for (int frame = 0; frame < FRAMES; frame++) {
        const cb_pose pose = {49.5, frame % 2 ? 9.5 : 44.25, 5.0 * frame, 41.0 * frame, 12, frame};
        check(cb_camera_from_pose(&camera, &pose, &lens, &error));
        draw(view, shadow, &camera);
    }

    /* Not every culler can do these: a region, a map, and a map with the near ground cut away. */
    query_region(view);
    check(cb_camera_orthographic(&camera, &(cb_pose){64, 70, 20, 10, 50, 0}, &lens, 48, &error));
    draw(view, shadow, &camera);
    check(cb_camera_set_near_plane(&camera, (double[]){0, -1, 1}, (double[]){64, 20, 60}, &error));
    draw(view, shadow, &camera);

    /* From a tunnel, while the chunks ahead change. */
    const double matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -49.5, -9.5, -120, 1};
    const double projection[16] = {1, 0, 0, 0, 0, 1.75, 0, 0, 0, 0, 0, -1, 0, 0, 0.125, 0};
    check(cb_camera_from_matrices(&camera, matrix, projection, CB_CLIP_ONE_TO_ZERO, &lens, &error));
    check(cb_scene_invalidate(scene, (cb_chunk_pos){3, 0, 6}, true, &error));
    check(cb_scene_invalidate(scene, (cb_chunk_pos){2, 0, 5}, false, &error));
    cb_scene_discard(scene, prepare(scene, (cb_chunk_pos){2, 0, 5}));
    cb_scene_remove(scene, (cb_chunk_pos){3, 0, 4});
    const cb_chunk_pos node = cb_node(2, 0, -1, 1); /* 64 blocks wide, and on its way */
    check(cb_scene_invalidate(scene, node, false, &error));
    printf("level %d, y %d\n", cb_node_level(node), (int)cb_node_place(node).y);
    cb_view_reset(view);
    draw(view, shadow, &camera);
    cb_scene_reset(scene);
    draw(view, shadow, &camera);
    printf("revision %d, %s\n", (int)cb_scene_revision(scene),
           cb_scene_memory(scene) > 1000 ? "holding memory" : "holding none");
    cb_shadow_destroy(shadow);
    cb_view_destroy(view);
    cb_scene_destroy(scene);
    return 0;
}
