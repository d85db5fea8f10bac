/* A small threaded engine that keeps its world in its own array, and nothing more. Mesher threads
 * prepare chunks, the main thread commits them, and two views cull at once.
 *
 *     scripts/amalgamate . && cc -O3 -DNDEBUG -I. engine.c cullbench.c -lm -pthread -o engine
 *     ./engine [DUMP.json] */
#include <cullbench.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The world, in chunks, and in blocks with a margin of air one block thick. */
enum { ACROSS = 12, UP = 3, CHUNKS = ACROSS * ACROSS * UP };
enum { WIDTH = ACROSS * 16 + 2, HEIGHT = UP * 16 + 2 };
enum { AIR, STONE, WATER, BANNER, KINDS };
enum { MESHERS = 2, VIEWS = 2, DISTANCE = 12 };

static const uint8_t classes[KINDS] = {CB_AIR, CB_OPAQUE, CB_CLEAR, CB_CLEAR};
static const float overhangs[KINDS] = {[BANNER] = 1}; /* its model is two blocks tall */
static const uint8_t seamless[KINDS] = {[WATER] = 1}; /* a pond has no faces inside it */
static uint8_t world[HEIGHT][WIDTH][WIDTH];

static uint8_t *block_at(int x, int y, int z)
{
    return &world[y + 1][z + 1][x + 1];
}

/* A plain with a pond, a banner, and a wall right across it at z = 64. */
static void generate(void)
{
    for (int y = 0; y < UP * 16; y++)
        for (int z = 0; z < ACROSS * 16; z++)
            for (int x = 0; x < ACROSS * 16; x++)
                *block_at(x, y, z) = y < 20 || (z >= 64 && z < 68) ? STONE : AIR;
    for (int i = 0; i < 100; i++)
        *block_at(90 + i % 10, 19, 30 + i / 10) = WATER;
    *block_at(100, 20, 50) = BANNER;
}

static void check(bool ok, const cb_error *error)
{
    if (!ok) {
        fprintf(stderr, "engine: %s\n", error->message);
        exit(1);
    }
}

/* Points the library at one chunk of the array, and at the layers of blocks round it. */
static cb_chunk_blocks describe_chunk(int index)
{
    const cb_chunk_pos pos = {index % ACROSS, index / (ACROSS * ACROSS), index / ACROSS % ACROSS};
    const int x = pos.x * 16, y = pos.y * 16, z = pos.z * 16;
    return (cb_chunk_blocks){
        .size = sizeof(cb_chunk_blocks),
        .pos = pos,
        .blocks = block_at(x, y, z),
        .borders = {block_at(x - 1, y, z), block_at(x + 16, y, z), block_at(x, y - 1, z),
                    block_at(x, y + 16, z), block_at(x, y, z - 1), block_at(x, y, z + 16)},
        .classes = classes,
        .overhangs = overhangs,
        .id_count = KINDS,
        .id_bytes = 1,
        .strides = {1, WIDTH * WIDTH, WIDTH},
        .seamless = seamless,
    };
}

/* ---- Meshing: any thread prepares, and the main thread commits ---- */

typedef struct mesh_queue {
    const cb_scene *scene;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    int started_count, finished_count;
    cb_prepared *prepared[CHUNKS];
} mesh_queue;

static void *run_mesher(void *argument)
{
    mesh_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->started_count < CHUNKS) {
        const cb_chunk_blocks chunk = describe_chunk(queue->started_count++);
        pthread_mutex_unlock(&queue->lock);
        /* A real engine builds the chunk's mesh here too, from the same blocks. */
        cb_error error;
        cb_prepared *prepared = cb_scene_prepare_blocks(queue->scene, &chunk, &error);
        check(prepared, &error);
        pthread_mutex_lock(&queue->lock);
        queue->prepared[queue->finished_count++] = prepared;
        pthread_cond_signal(&queue->finished);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void load_chunks(cb_scene *scene)
{
    mesh_queue queue = {
        .scene = scene, .lock = PTHREAD_MUTEX_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};
    pthread_t meshers[MESHERS];
    for (int i = 0; i < MESHERS; i++)
        if (pthread_create(&meshers[i], NULL, run_mesher, &queue) != 0)
            abort();
    for (int i = 0; i < CHUNKS; i++) {
        pthread_mutex_lock(&queue.lock);
        while (queue.finished_count == i)
            pthread_cond_wait(&queue.finished, &queue.lock);
        pthread_mutex_unlock(&queue.lock);
        /* A real engine uploads the mesh here, so that what hides and what is drawn agree. */
        cb_error error;
        check(cb_scene_commit(scene, queue.prepared[i], &error), &error);
    }
    for (int i = 0; i < MESHERS; i++)
        pthread_join(meshers[i], NULL);
}

/* ---- A frame: each view culls on its own thread ---- */

typedef struct player {
    const char *name;
    cb_pose pose;
    cb_view *view;
    cb_camera camera;
    const cb_chunk_pos *chunks; /* to draw, from front to back */
    size_t count;
    uint8_t sees_mob;
} player;

static void *cull(void *argument)
{
    static const cb_lens lens = {70, 1280, 720, DISTANCE};
    static const cb_box mob = {{96, 20, 100}, {97, 22, 101}};
    player *self = argument;
    cb_error error;
    check(cb_camera_from_pose(&self->camera, &self->pose, &lens, &error) &&
              cb_view_cull(self->view, &self->camera, &self->chunks, &self->count, &error),
          &error);
    cb_view_test_boxes(self->view, &mob, 1, &self->sees_mob);
    return NULL;
}

static void draw_frame(const char *title, player players[VIEWS])
{
    pthread_t threads[VIEWS];
    for (int i = 0; i < VIEWS; i++)
        if (pthread_create(&threads[i], NULL, cull, &players[i]) != 0)
            abort();
    for (int i = 0; i < VIEWS; i++) {
        pthread_join(threads[i], NULL);
        printf("%s, %s: %zu chunks, mob %s\n", title, players[i].name, players[i].count,
               players[i].sees_mob ? "drawn" : "hidden");
    }
}

/* The gate lies within one chunk but touches its neighbour, whose faces change too. */
static void open_gate(cb_scene *scene)
{
    for (int i = 0; i < 4 * 4 * 4; i++)
        *block_at(97 + i % 4, 20 + i / 16, 64 + i / 4 % 4) = AIR;
    for (int z = 3; z <= 4; z++) {
        cb_error error;
        const cb_chunk_blocks chunk = describe_chunk((1 * ACROSS + z) * ACROSS + 6);
        cb_prepared *prepared = cb_scene_prepare_blocks(scene, &chunk, &error);
        check(prepared && cb_scene_commit(scene, prepared, &error), &error);
    }
}

/* What a debug key might do: `cullbench run FILE` replays this frame. */
static void dump_frame(const char *file, const player players[VIEWS])
{
    cb_error error;
    cb_dump *dump = cb_dump_open(file, &error);
    check(dump, &error);
    for (int i = 0; i < CHUNKS; i++) {
        const cb_chunk_blocks chunk = describe_chunk(i);
        cb_dump_blocks(dump, &chunk);
    }
    for (int i = 0; i < VIEWS; i++)
        cb_dump_camera(dump, &players[i].camera, i);
    check(cb_dump_close(dump, &error), &error);
}

int main(int argc, char **argv)
{
    cb_error error;
    const cb_scene_setup setup = {.size = sizeof setup, .max_distance = DISTANCE, .spec = "beam"};
    cb_scene *scene = cb_scene_create(&setup, &error);
    check(scene, &error);
    player players[VIEWS] = {
        {.name = "south", .pose = {.x = 100, .y = 21.6, .z = 40, .pitch = 5}},
        {.name = "north",
         .pose = {.x = 80, .y = 30, .z = 150, .yaw = 200, .pitch = 15, .roll = 20}},
    };
    for (int i = 0; i < VIEWS; i++) {
        players[i].view = cb_view_create(scene, &error);
        check(players[i].view, &error);
    }

    generate();
    load_chunks(scene);
    draw_frame("gate shut", players);
    open_gate(scene);
    draw_frame("gate open", players);
    if (argc > 1)
        dump_frame(argv[1], players);
    cb_scene_destroy(scene);
    return 0;
}
