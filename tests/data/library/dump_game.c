/* A small game that dumps itself to game.json, and prints each frame's list as a line of JSON. Its
 * frames have every kind of camera, and chunks that arrive, change and leave between them. */
#include <cullbench.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ACROSS = 10, UP = 3, WIDTH = ACROSS * 16 + 2, HEIGHT = UP * 16 + 2 };
enum { AIR, ROCK, BANNER };

static uint8_t blocks[HEIGHT][WIDTH][WIDTH]; /* with a margin of air */
static cb_error error;
static cb_scene *scene;
static cb_view *view;
static cb_dump *dump;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static uint8_t *at(int x, int y, int z)
{
    return &blocks[y + 1][z + 1][x + 1];
}

static void fill(int x, int y, int z, int width, int height, int depth, uint8_t block)
{
    for (int i = 0; i < width * height * depth; i++)
        *at(x + i % width, y + i / width % height, z + i / width / height) = block;
}

static void commit(cb_prepared *prepared)
{
    check(prepared && cb_scene_commit(scene, prepared, &error));
}

static void give(cb_chunk_pos pos)
{
    static const uint8_t CLASSES[] = {CB_AIR, CB_OPAQUE, CB_CLEAR};
    static const float OVERHANGS[] = {0, 0, 7.3F};
    const int x = 16 * pos.x, y = 16 * pos.y, z = 16 * pos.z;
    const cb_chunk_blocks chunk = {
        .size = sizeof chunk,
        .pos = pos,
        .blocks = at(x, y, z),
        .borders = {at(x - 1, y, z), at(x + 16, y, z), at(x, y - 1, z), at(x, y + 16, z),
                    at(x, y, z - 1), at(x, y, z + 16)},
        .classes = CLASSES,
        .overhangs = OVERHANGS,
        .id_count = 3,
        .id_bytes = 1,
        .strides = {1, WIDTH * WIDTH, WIDTH},
    };
    commit(cb_scene_prepare_blocks(scene, &chunk, &error));
    cb_dump_blocks(dump, &chunk);
}

static void give_rows(cb_chunk_rows rows)
{
    rows.size = sizeof rows;
    commit(cb_scene_prepare_rows(scene, &rows, &error));
    cb_dump_rows(dump, &rows);
}

/* A chunk of one clear block, with the same on all its sides: only leaves have faces in there. */
static void give_cross(cb_chunk_pos middle, uint8_t id)
{
    static const uint8_t CLASSES[] = {CB_CLEAR, CB_CLEAR}, SEAMLESS[] = {0, 1};
    uint8_t ids[CB_CHUNK_BLOCKS];
    memset(ids, id, sizeof ids);
    for (int arm = 0; arm <= CB_SIDES; arm++) {
        cb_chunk_blocks chunk = {sizeof chunk,
                                 middle,
                                 ids,
                                 .classes = CLASSES,
                                 .id_count = 2,
                                 .id_bytes = 1,
                                 .strides = {1, 256, 16},
                                 .seamless = SEAMLESS};
        for (int side = 0; side < CB_SIDES; side++)
            chunk.borders[side] = arm == CB_SIDES || side == (arm ^ 1) ? ids : NULL;
        chunk.pos.x += (arm == CB_POS_X) - (arm == CB_NEG_X);
        chunk.pos.y += (arm == CB_POS_Y) - (arm == CB_NEG_Y);
        chunk.pos.z += (arm == CB_POS_Z) - (arm == CB_NEG_Z);
        commit(cb_scene_prepare_blocks(scene, &chunk, &error));
        cb_dump_blocks(dump, &chunk);
    }
}

static void frame(const cb_camera *camera)
{
    static double seconds;
    const cb_chunk_pos *chunks;
    size_t count;
    check(cb_view_cull(view, camera, &chunks, &count, &error));
    cb_dump_camera(dump, camera, seconds += 0.25);
    printf("[");
    for (size_t i = 0; i < count; i++)
        printf("%s[%d, %d, %d]", i ? ", " : "", chunks[i].x, chunks[i].y, chunks[i].z);
    printf("]\n");
}

static cb_camera plain(cb_pose pose, cb_lens lens)
{
    cb_camera camera;
    check(cb_camera_from_pose(&camera, &pose, &lens, &error));
    return camera;
}

static void try_cameras(void)
{
    const cb_lens lens = {70, 854, 480, 8};
    const cb_pose above = {75.3, 44.2, 21.7, 17, 25, 9};
    /* Its near plane is in the floor, so it sees out of its room. */
    cb_camera camera = plain((cb_pose){72, 4.06, 24, 0, 0, 0}, lens);
    frame(&camera);
    camera.near_plane = 0.1;
    frame(&camera);

    const cb_lens others[] = {
        {0.1, 854, 480, 8}, {179, 854, 480, 8}, {70, 480, 854, 5}, {178, 1920, 200, 8}};
    for (int i = 0; i < 4; i++)
        camera = plain(above, others[i]), frame(&camera);

    camera = plain(above, lens);
    check(cb_camera_set_range(&camera, CB_RANGE_SPHERE, 70.5, &error));
    frame(&camera);
    check(cb_camera_set_range(&camera, CB_RANGE_CYLINDER, 0, &error));
    frame(&camera);
    for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
        camera = plain(above, lens);
        check(!is_parallel || cb_camera_orthographic(&camera, &above, &lens, 30, &error));
        frame(&camera);
        check(cb_camera_set_near_plane(&camera, (double[]){0.3, -0.2, 1}, (double[]){75, 30, 70},
                                       &error));
        frame(&camera);
    }

    const double view_matrix[16] = {1, [5] = 1, [10] = 1, [12] = -80.4, -40.2, -150.7, 1};
    const double off_centre[16] = {2, [5] = 1.1, [8] = 0.4, 0.1, -1, -1, [14] = -0.6};
    const double box[16] = {0.03, [5] = 0.05, [10] = -0.005, [14] = 0.2, 1};
    for (int i = 0; i < 2; i++) {
        check(cb_camera_from_matrices(&camera, view_matrix, i ? box : off_centre,
                                      CB_CLIP_ZERO_TO_ONE, &lens, &error));
        frame(&camera);
    }
}

static void try_edits(void)
{
    static const uint16_t POST[CB_CHUNK_ROWS] = {[0] = 1};
    const cb_camera camera = plain((cb_pose){72, 8, 24, 0, 0, 0}, (cb_lens){70, 854, 480, 8});
    frame(&camera);
    fill(70, 6, 28, 4, 4, 8, AIR); /* a tunnel to the next room */
    give((cb_chunk_pos){4, 0, 1});
    give((cb_chunk_pos){4, 0, 2});
    frame(&camera);
    *at(72, 20, 36) = BANNER; /* in the room above that, from which it reaches down */
    *at(72, 16, 40) = BANNER;
    give((cb_chunk_pos){4, 1, 2});
    frame(&camera);
    /* Two chunks that are new, and that reach into the room from behind the eye. */
    give_rows((cb_chunk_rows){.pos = {4, 0, -2}, .drawn = POST, .overhang = 60});
    frame(&camera);
    give_rows((cb_chunk_rows){
        .pos = {3, 0, -2}, .has_entity = true, .models = &(cb_box){{71, 7, 26}, {72, 8, 27}}});
    frame(&camera);
    give_rows((cb_chunk_rows){.pos = {4, 0, -2}});
    frame(&camera);
}

int main(void)
{
    /* Rock, with a sealed room in each chunk of the two lower layers, and a banner in some. */
    fill(0, 0, 0, 16 * ACROSS, 34, 16 * ACROSS, ROCK);
    for (int i = 0; i < ACROSS * ACROSS * 2; i++) {
        const int x = i % ACROSS * 16, y = i / ACROSS / ACROSS * 16, z = i / ACROSS % ACROSS * 16;
        fill(x + 4, y + 4, z + 4, 8, 8, 8, AIR);
        *at(x + 8, y + 11, z + 8) = y > 0 && i % 7 == 0 ? BANNER : AIR;
    }
    const cb_scene_setup setup = {.size = sizeof setup, .max_distance = 8};
    scene = cb_scene_create(&setup, &error);
    view = scene ? cb_view_create(scene, &error) : NULL;
    dump = cb_dump_open("game.json", &error);
    check(view && dump);
    give_rows((cb_chunk_rows){.pos = {4, 2, 3}, .has_entity = true}); /* and again, just below */
    for (int i = 0; i < ACROSS * ACROSS * UP; i++)
        give((cb_chunk_pos){i % ACROSS, i / ACROSS / ACROSS, i / ACROSS % ACROSS});
    give_cross((cb_chunk_pos){2, 4, 7}, 0);
    give_cross((cb_chunk_pos){6, 4, 7}, 1);
    try_cameras();
    try_edits();
    give_rows((cb_chunk_rows){.pos = {4, 3, 4}, .has_entity = true}); /* too late for any frame */
    check(cb_dump_close(dump, &error));
    cb_scene_destroy(scene);
    return 0;
}
