/* base/hosted.h for POSIX systems. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/hosted.h"

typedef enum worker_state { IDLE, BUSY, STOPPING } worker_state;

struct cb_background {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    worker_state state;
    void (*job)(void *context);
    void *context;
    cb_heap *heap;
};

static void set_state(cb_background *worker, worker_state state)
{
    pthread_mutex_lock(&worker->lock);
    worker->state = state;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_broadcast(&worker->changed);
}

static worker_state wait_while(cb_background *worker, worker_state state)
{
    pthread_mutex_lock(&worker->lock);
    while (worker->state == state)
        pthread_cond_wait(&worker->changed, &worker->lock);
    state = worker->state;
    pthread_mutex_unlock(&worker->lock);
    return state;
}

static void *serve(void *argument)
{
    cb_background *worker = argument;
    while (wait_while(worker, IDLE) == BUSY) {
        worker->job(worker->context);
        set_state(worker, IDLE);
    }
    return NULL;
}

static cb_background *create_background(cb_heap *heap, void (*job)(void *context), void *context,
                                        cb_error *error)
{
    cb_background *worker = cb_alloc(heap, sizeof *worker);
    if (worker) {
        *worker = (cb_background){.lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER,
                                  .job = job,
                                  .context = context,
                                  .heap = heap};
        if (pthread_create(&worker->thread, NULL, serve, worker) == 0)
            return worker;
    }
    cb_free(heap, worker);
    cb_error_set(error, CB_ERR_MEMORY, "cannot start a thread for async=on");
    return NULL;
}

static void destroy_background(cb_background *worker)
{
    set_state(worker, STOPPING);
    pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    cb_free(worker->heap, worker);
}

static void start_job(cb_background *worker)
{
    set_state(worker, BUSY);
}

static void wait_for_job(cb_background *worker)
{
    wait_while(worker, BUSY);
}

static void *open_library(const char *file, cb_error *error)
{
    /* Given a bare name, dlopen would search the system's folders and not this one. */
    char path[4096];
    if (snprintf(path, sizeof path, "%s%s", strchr(file, '/') ? "" : "./", file) >=
        (int)sizeof path) {
        cb_error_set(error, CB_ERR_LIMIT, "the plug-in's file name is too long");
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        cb_error_set(error, CB_ERR_IO, "cannot load %s: %s", file, dlerror());
    return library;
}

static void close_library(void *library)
{
    dlclose(library);
}

const cb_hosted cb_hosted_calls = {
    .create_background = create_background,
    .destroy_background = destroy_background,
    .start_job = start_job,
    .wait_for_job = wait_for_job,
    .open_library = open_library,
    .find_symbol = dlsym,
    .close_library = close_library,
};
