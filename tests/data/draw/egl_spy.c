/* Preloaded in place of libepoxy's pointer to the call that lists GPUs. It says that it was asked,
 * and lists none. */
#include <stdio.h>

static unsigned query_devices(int room, void **devices, int *count)
{
    (void)room;
    (void)devices;
    *count = 0;
    return fputs("looked for a GPU\n", stderr) >= 0;
}

unsigned (*epoxy_eglQueryDevicesEXT)(int, void **, int *) = query_devices;
