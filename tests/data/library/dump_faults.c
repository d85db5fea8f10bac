/* Makes the dump named by its argument, over kept.json, and prints what came of it. */
#include <cullbench.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const uint16_t FLOOR[CB_CHUNK_ROWS] = {0xffff, 0xffff}, PANE[CB_CHUNK_ROWS] = {[40] = 7};
    const char *fault = argc > 1 ? argv[1] : "";
    const cb_chunk_rows rows = {
        .size = sizeof rows, .pos = {-1, 2, 3}, .opaque = FLOOR, .drawn = PANE};
    const cb_chunk_rows mob = {.size = sizeof rows, .pos = {-1, 2, 4}, .has_entity = true};
    cb_error error;
    cb_camera camera;
    cb_dump *dump = cb_dump_open("kept.json", &error);
    cb_dump_rows(dump, &rows);
    const cb_pose poses[] = {{-8, 40, 30, 10, 20, -35}, {-8, 90, 60, 77, 90, 0}};
    for (int i = 0; i < 2 && strcmp(fault, "blind") != 0; i++)
        if (cb_camera_from_pose(&camera, &poses[i], &(cb_lens){50, 800, 600, 7}, &error))
            cb_dump_camera(dump, &camera, strcmp(fault, "backwards") ? i : -i);
    cb_dump_rows(dump, &mob); /* with no edits, this is there from the first frame too */
    puts(cb_dump_close(dump, &error) ? "written" : error.message);
    return 0;
}
