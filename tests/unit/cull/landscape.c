#include "landscape.h"

#include "support/unit.h"

const char *const SPECS[] = {"frustum",
                             "graph",
                             "graph:slope=on",
                             "grid",
                             "raster",
                             "raster:slabs=on,join=on",
                             "beam",
                             "graph+raster+beam",
                             "beam:reuse=on",
                             "beam:reuse=ahead",
                             NULL};

static const uint8_t CLASSES[KINDS] = {CB_AIR, CB_OPAQUE, CB_OPAQUE, CB_CLEAR, CB_CLEAR, CB_AIR};
static const uint8_t SEAMLESS[KINDS] = {[WATER] = 1, [GLASS] = 1};

landscape *landscape_make(uint64_t seed)
{
    landscape *land = calloc(1, sizeof *land);
    require(land);
    cb_random random = {seed};
    for (int box = 0; box < 70; box++) {
        int min[3] = {1, 1, 1}, max[3] = {WIDTH - 2, 17, WIDTH - 2};
        for (int axis = 0; box > 0 && axis < 3; axis++) {
            const int last = axis == 1 ? HEIGHT - 2 : WIDTH - 2;
            min[axis] = cb_random_int(&random, 1, last);
            max[axis] =
                cb_random_int(&random, min[axis], min[axis] + 24 < last ? min[axis] + 24 : last);
        }
        const uint32_t id = box > 0 ? (uint32_t)cb_random_int(&random, 0, KINDS - 1) : STONE;
        for (int x = min[0]; x <= max[0]; x++)
            for (int y = min[1]; y <= max[1]; y++)
                for (int z = min[2]; z <= max[2]; z++)
                    land->ids[x][y][z] = id;
    }
    return land;
}

cb_chunk_blocks landscape_chunk(const landscape *land, int index)
{
    const int cx = index % ACROSS, cy = index / (ACROSS * ACROSS), cz = index / ACROSS % ACROSS;
    const int x = cx * 16 + 1, y = cy * 16 + 1, z = cz * 16 + 1;
    return (cb_chunk_blocks){
        .size = sizeof(cb_chunk_blocks),
        .pos = {cx - 2, cy - 1, cz - 2},
        .blocks = &land->ids[x][y][z],
        .borders = {&land->ids[x - 1][y][z], &land->ids[x + 16][y][z], &land->ids[x][y - 1][z],
                    &land->ids[x][y + 16][z], &land->ids[x][y][z - 1], &land->ids[x][y][z + 16]},
        .classes = CLASSES,
        .id_count = KINDS,
        .id_bytes = 4,
        .strides = {HEIGHT * WIDTH, WIDTH, 1},
        .has_entity = index % 17 == 3,
        .seamless = SEAMLESS,
        .handle = (uint64_t)(index + 1) << 32 | 7,
    };
}

cb_world *landscape_world(const landscape *land)
{
    static const char *const NAMES[KINDS] = {"air", "stone", "brick", "water", "glass", "barrier"};
    cb_world *world = cb_world_create();
    require(world);
    for (int id = 1; id < KINDS; id++) {
        cb_block block;
        require(cb_world_add_block(world, NAMES[id], CLASSES[id], &block, NULL) && block == id);
        require(cb_world_set_seamless(world, block, SEAMLESS[id], NULL));
    }
    for (int index = 0; index < CHUNKS; index++) {
        const cb_chunk_blocks chunk = landscape_chunk(land, index);
        const uint32_t *ids = chunk.blocks;
        cb_block blocks[CB_CHUNK_BLOCKS];
        for (int i = 0; i < CB_CHUNK_BLOCKS; i++)
            blocks[i] = (cb_block)ids[i % 16 * HEIGHT * WIDTH + i / 256 * WIDTH + i / 16 % 16];
        require(cb_world_set_chunk(world, chunk.pos, blocks, chunk.has_entity, NULL));
    }
    return world;
}

bool landscape_commit(const landscape *land, cb_scene *scene, cb_error *error)
{
    for (int index = 0; index < CHUNKS; index++) {
        const cb_chunk_blocks chunk = landscape_chunk(land, index);
        cb_prepared *prepared = cb_scene_prepare_blocks(scene, &chunk, error);
        if (!prepared || !cb_scene_commit(scene, prepared, error))
            return false;
    }
    return true;
}

cb_camera landscape_camera(cb_random *random)
{
    cb_pose pose = {0};
    pose.x = cb_random_int(random, -400, 500) / 10.0;
    pose.y = cb_random_int(random, -100, 200) / 10.0;
    pose.z = cb_random_int(random, -400, 500) / 10.0;
    pose.yaw = cb_random_int(random, 0, 359);
    pose.pitch = cb_random_int(random, -40, 60);
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &pose, &(cb_lens){70, 640, 360, DISTANCE}, NULL));
    return camera;
}

cb_scene *make_scene(const char *spec, int32_t max_distance)
{
    const cb_scene_setup setup = {.size = sizeof setup, .max_distance = max_distance, .spec = spec};
    cb_scene *scene = cb_scene_create(&setup, NULL);
    require(scene);
    return scene;
}

uint64_t cull_digest(cb_view *view, const cb_camera *camera)
{
    const cb_chunk_pos *chunks;
    size_t count;
    if (!cb_view_cull(view, camera, &chunks, &count, NULL))
        abort(); /* cmocka's own failure does not work off the main thread */
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++)
        digest += cb_mix64((uint64_t)(chunks[i].x * 10000 + chunks[i].y * 100 + chunks[i].z) + 1);
    return digest;
}
