/* An engine with levels of detail: it chooses nodes as the camera moves, and draws those that the
 * view lists. Given a file's name, it also dumps its frames for `cullbench run`.
 *
 *     cc horizon.c $(pkg-config --cflags --libs cullbench) -lm -o horizon && ./horizon */
#include <cullbench.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOP_LEVEL = 7, WIDTHS = 6, DISTANCE = 512, HEIGHT = 512, MOST_NODES = 1 << 15 };

typedef struct node_set {
    cb_chunk_pos nodes[MOST_NODES];
    size_t count;
} node_set;

static cb_error error;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "horizon: %s\n", error.message);
        exit(1);
    }
}

static double ground_height(double x, double z)
{
    return 250 + 200 * sin(x / 900) * cos(z / 700) + 40 * sin((x + z) / 130);
}

/* Its borders are left as air, so it has faces all round. An engine would give its neighbours of
 * the same level, as it does for chunks. A node with no cells takes away the one that was there. */
static void send_node(cb_scene *scene, cb_dump *dump, cb_chunk_pos node, bool has_cells)
{
    const cb_chunk_pos at = cb_node_place(node);
    const double cell = 1 << cb_node_level(node);
    uint16_t opaque[CB_CHUNK_ROWS] = {0};
    for (int z = 0; has_cells && z < 16; z++) {
        for (int x = 0; x < 16; x++) {
            const double top = ground_height((16 * at.x + x) * cell, (16 * at.z + z) * cell) / cell;
            for (int y = 0; y < 16 && 16 * at.y + y < top; y++)
                opaque[16 * y + z] |= (uint16_t)(1 << x);
        }
    }
    const cb_chunk_rows rows = {.size = sizeof rows, .pos = node, .opaque = opaque};
    cb_prepared *prepared = cb_scene_prepare_rows(scene, &rows, &error);
    check(prepared && cb_scene_commit(scene, prepared, &error));
    cb_dump_rows(dump, &rows);
}

/* Splits a column of nodes while the eye is near it. */
static void choose(node_set *set, const cb_pose *eye, int level, int x, int z)
{
    const int width = 16 << level;
    if (level > 0 &&
        hypot((x + 0.5) * width - eye->x, (z + 0.5) * width - eye->z) < WIDTHS * width / 2.0) {
        for (int i = 0; i < 4; i++)
            choose(set, eye, level - 1, 2 * x + i % 2, 2 * z + i / 2);
        return;
    }
    for (int y = 0; y * width < HEIGHT && set->count < MOST_NODES; y++)
        set->nodes[set->count++] = cb_node(level, x, y, z);
}

static bool has(const node_set *set, cb_chunk_pos node)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->nodes[i].x == node.x && set->nodes[i].y == node.y && set->nodes[i].z == node.z)
            return true;
    return false;
}

/* Nodes may overlap, so the new ones can come before the old ones go. */
static void swap_nodes(cb_scene *scene, cb_dump *dump, const node_set *old, const node_set *wanted)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (!has(old, wanted->nodes[i]))
            send_node(scene, dump, wanted->nodes[i], true);
    for (size_t i = 0; i < old->count; i++)
        if (!has(wanted, old->nodes[i]))
            send_node(scene, dump, old->nodes[i], false);
}

int main(int argc, char **argv)
{
    static node_set sets[2];
    cb_scene *scene = cb_scene_create(
        &(cb_scene_setup){.size = sizeof(cb_scene_setup), .max_distance = DISTANCE}, &error);
    cb_view *view = scene ? cb_view_create(scene, &error) : NULL;
    cb_dump *dump = view && argc > 1 ? cb_dump_open(argv[1], &error) : NULL;
    check(view && (dump || argc <= 1));

    for (int frame = 0; frame < 3; frame++) {
        const cb_pose eye = {100.0 * frame, ground_height(100.0 * frame, 0) + 30, 0, .yaw = -70};
        node_set *wanted = &sets[frame % 2];
        wanted->count = 0;
        for (int i = 0; i < 64; i++)
            choose(wanted, &eye, TOP_LEVEL, i % 8 - 4, i / 8 - 4);
        swap_nodes(scene, dump, &sets[1 - frame % 2], wanted);

        cb_camera camera;
        const cb_chunk_pos *nodes;
        size_t count, by_level[TOP_LEVEL + 1] = {0};
        check(cb_camera_from_pose(&camera, &eye, &(cb_lens){70, 640, 360, DISTANCE}, &error) &&
              cb_view_cull(view, &camera, &nodes, &count, &error));
        cb_dump_camera(dump, &camera, frame);
        for (size_t i = 0; i < count; i++)
            by_level[cb_node_level(nodes[i])]++; /* An engine would draw it here. */
        printf("frame %d: %zu nodes to draw; by level:", frame, count);
        for (int level = 0; level <= TOP_LEVEL; level++)
            printf(" %zu", by_level[level]);
        printf("\n");
    }
    check(!dump || cb_dump_close(dump, &error));
    cb_scene_destroy(scene);
    return 0;
}
