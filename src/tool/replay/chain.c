#include "tool/replay/chain.h"

#include <stdlib.h>

#include "base/cpu.h"
#include "base/world/snapshot.h"
#include "tool/plan/spec_text.h"
#include "tool/plan/switches.h"
#include "tool/replay/own_clock.h"
#include "tool/system/memory.h"

typedef struct job_task {
    cb_task task;
    cb_job *job;
} job_task;

static void run_task(cb_task *task)
{
    cb_job_run(((job_task *)task)->job);
}

static void run_job(void *user, cb_job *job)
{
    const cb_chain *chain = user;
    if (!chain->pool) {
        cb_job_run(job);
        return;
    }
    job_task own = {{.run = run_task}, job};
    cb_thread_pool_submit(chain->pool, &own.task);
    cb_thread_pool_wait(chain->pool);
    cb_thread_pool_collect(chain->pool);
}

static const char *add_option(const char *options, const char *more, cb_pool *pool)
{
    return cb_pool_format(pool, "%s%s%s", options, *options ? "," : "", more);
}

/* The link's own pairs, less the one that loaded its table, and then what the flags say of the keys
 * that it leaves out. */
static const char *options_of(const cb_link_text *link, const cb_culler_table *table,
                              const cb_chain_setup *setup, cb_pool *pool)
{
    const char *options = "";
    const char *spent = link->loader ? link->loader->key : NULL;
    for (cb_pair_text pair = {0}; cb_next_pair(link->pairs, link->end, &pair);)
        if (!spent || !cb_pair_has_key(&pair, spent) || cb_table_has_key(table, spent))
            options = add_option(
                options, cb_pool_format(pool, "%.*s", (int)(pair.end - pair.key), pair.key), pool);
    if (setup->isa != CB_ISA_AUTO && !cb_link_value(link, "isa", pool))
        options =
            add_option(options, cb_pool_format(pool, "isa=%s", cb_isa_name(setup->isa)), pool);

    const cb_switches switches = setup->opts ? cb_switches_of(setup->spec, pool) : (cb_switches){0};
    const uint64_t off = cb_switches_off(&switches, setup->opts);
    for (int i = 0; i < switches.count; i++) {
        const char *key = switches.names[i];
        if (off >> i & 1 && cb_table_has_key(table, key) && !cb_link_value(link, key, pool))
            options = add_option(options, cb_pool_format(pool, "%s=off", key), pool);
    }
    return options;
}

static bool start(cb_chain *chain, const cb_chain_setup *setup, cb_pool *pool, cb_error *error)
{
    cb_link links[CB_MAX_CHAIN];
    cb_chunk_pos bounds[2];
    const bool has_bounds = setup->world && cb_world_chunk_bounds(setup->world, bounds, bounds + 1);
    cb_scene_setup scene = {
        .size = sizeof scene,
        .max_distance = setup->max_distance,
        .user = chain,
        .run_job = run_job,
        .bounds = has_bounds ? bounds : NULL,
        /* Faces here are always those of the world as it is, even while a rebuild is due. */
        .trusts_borders = true,
        .links = links,
        .now_ns = cb_own_ns,
    };
    for (cb_link_text link = {0}; cb_next_link(setup->spec, &link);) {
        const cb_culler_table *table = cb_link_table(&link, pool, error);
        if (!table)
            return false;
        if (scene.link_count == CB_MAX_CHAIN)
            return cb_fail(error, CB_ERR_USAGE, "a chain holds at most %d cullers", CB_MAX_CHAIN);
        links[scene.link_count++] =
            (cb_link){table, options_of(&link, table, setup, pool),
                      !link.loader || link.loader->gets_host ? setup->host : NULL};
        chain->hides_memory |= !cb_culler_is_built_in(table) && !table->memory;
    }
    if (!(chain->scene = cb_scene_create(&scene, error)))
        return false;
    chain->info = cb_scene_describe(chain->scene);
    chain->view = cb_view_create(chain->scene, error);
    return chain->view &&
           (!chain->info->background || (chain->pool = cb_thread_pool_create(1, error)));
}

cb_chain *cb_chain_open(const cb_chain_setup *setup, cb_error *error)
{
    cb_pool pool = {0};
    cb_chain *chain = cb_new(1, sizeof *chain);
    if (!start(chain, setup, &pool, error)) {
        cb_chain_close(chain);
        chain = NULL;
    }
    cb_pool_free(&pool);
    return chain;
}

void cb_chain_close(cb_chain *chain)
{
    if (!chain)
        return;
    cb_scene_destroy(chain->scene);
    cb_thread_pool_destroy(chain->pool);
    free(chain);
}

bool cb_chain_rebuild(cb_chain *chain, const cb_world *world, cb_chunk_pos pos, cb_error *error)
{
    const cb_neighbourhood around = cb_world_neighbourhood(world, pos);
    if (!around.centre) {
        cb_scene_remove(chain->scene, pos);
        return true;
    }
    cb_snapshot snapshot;
    cb_snapshot_take(&snapshot, &around);
    cb_chunk_rows rows = cb_snapshot_rows(&snapshot);
    cb_box models;
    rows.models = cb_world_overhang(world, pos, &models) ? &models : NULL;
    cb_prepared *prepared = cb_scene_prepare_rows(chain->scene, &rows, error);
    return prepared && cb_scene_commit(chain->scene, prepared, error);
}

bool cb_chain_loaded(cb_chain *chain, cb_error *error)
{
    const uint64_t before = chain->loaded_revision;
    chain->loaded_revision = cb_scene_revision(chain->scene);
    return chain->loaded_revision == before || cb_scene_loaded(chain->scene, error);
}
