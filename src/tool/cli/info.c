/* cullbench info: what a world holds. */
#include <inttypes.h>
#include <math.h>

#include "base/array.h"
#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/system/file.h"
#include "tool/text/json.h"
#include "tool/worlds/import.h"

enum { NAMES_SHOWN = 10 };

typedef struct position {
    bool given;
    int32_t block[3];
} position;

typedef struct info_args {
    position at;
    const char *json, *table;
    bool all;
} info_args;

typedef struct facts {
    cb_world *world;
    cb_import_report report;
    cb_census census;
    uint64_t hash;
    uint64_t total, by_class[3];
    size_t entity_chunks;
    bool has_bounds;
    int32_t min[3], max[3];
    const cb_block_kind *kind; /* at the position asked for, or NULL */
} facts;

/* Fractions are welcome, so that a camera's position can be pasted. */
static bool parse_position(const char *text, void *field, cb_error *error)
{
    position *at = field;
    double values[3];
    if (!cb_args_reals(text, ',', 3, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, values, error))
        return false;
    for (int i = 0; i < 3; i++)
        at->block[i] = (int32_t)floor(values[i]);
    at->given = true;
    return true;
}

static void gather(facts *self, const position *at)
{
    const cb_world *world = self->world;
    cb_census_take(&self->census, world, NULL);
    for (size_t i = 0; i < self->census.count; i++) {
        self->total += self->census.names[i].count;
        for (size_t c = 0; c < CB_COUNT_OF(self->by_class); c++)
            self->by_class[c] += self->census.names[i].by_class[c];
    }
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));)
        self->entity_chunks += ((const cb_chunk *)entry->value)->has_entity;
    self->hash = cb_world_hash(world);
    self->has_bounds = cb_world_block_bounds(world, self->min, self->max);
    if (at->given)
        self->kind =
            &world->blocks
                 .kinds[cb_world_block_at(world, at->block[0], at->block[1], at->block[2])];
}

/* ---- JSON ---- */

static void put_census(cb_json_writer *json, const char *key, const cb_census *census)
{
    cb_json_begin_object(json, key, CB_JSON_INDENTED);
    for (size_t i = 0; i < census->count; i++)
        cb_json_put_integer(json, census->names[i].name, (int64_t)census->names[i].count);
    cb_json_end_object(json);
}

static void put_source(cb_json_writer *json, const cb_import_report *report)
{
    cb_json_begin_object(json, "source", CB_JSON_ONE_LINE);
    cb_json_put_string(json, "unit", report->unit);
    cb_json_put_integer(json, "stored", (int64_t)report->stored);
    cb_json_put_integer(json, "unfinished", (int64_t)report->unfinished);
    cb_json_put_integer(json, "left_out", (int64_t)report->left_out);
    cb_json_put_integer(json, "damaged", (int64_t)report->damaged);
    cb_json_end_object(json);
}

static void write_json(const facts *self, FILE *file)
{
    cb_json_writer json = {.file = file};
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    cb_json_put_string(&json, "format", self->report.format);
    cb_json_put_integer(&json, "chunks", (int64_t)self->world->chunks.count);
    cb_json_put_integer(&json, "entity_chunks", (int64_t)self->entity_chunks);
    if (self->has_bounds) {
        cb_json_begin_object(&json, "bounds", CB_JSON_ONE_LINE);
        cb_json_put_integers(&json, "min", self->min, 3);
        cb_json_put_integers(&json, "max", self->max, 3);
        cb_json_end_object(&json);
    } else {
        cb_json_put_null(&json, "bounds");
    }
    cb_json_put_hash(&json, "hash", self->hash);
    cb_json_put_integer(&json, "non_air_blocks", (int64_t)self->total);
    cb_json_put_integer(&json, "opaque_blocks", (int64_t)self->by_class[CB_OPAQUE]);
    cb_json_put_integer(&json, "clear_blocks", (int64_t)self->by_class[CB_CLEAR]);
    if (self->kind) {
        cb_json_put_string(&json, "block", self->kind->name);
        cb_json_put_string(&json, "block_class", cb_class_name(self->kind->block_class));
    }
    if (self->report.unit)
        put_source(&json, &self->report);
    put_census(&json, "blocks", &self->census);
    put_census(&json, "unknown_blocks", &self->report.unknown);
    cb_json_end_object(&json);
}

/* ---- Text ---- */

/* A name from a file must not drive the terminal. */
static void print_name(const char *name)
{
    for (; *name; name++)
        putchar((unsigned char)*name < ' ' || *name == 0x7f ? '?' : *name);
}

static void print_census(const char *title, const cb_census *census, size_t most)
{
    if (census->count > 0)
        printf("\n%s\n", title);
    for (size_t i = 0; i < CB_MIN(census->count, most); i++) {
        const cb_name_count *entry = &census->names[i];
        const char *kind = "mixed";
        for (size_t c = 0; c < CB_COUNT_OF(entry->by_class); c++)
            if (entry->by_class[c] == entry->count)
                kind = cb_class_name((cb_block_class)c);
        printf("%13" PRIu64 "  %-6s  ", entry->count, kind);
        print_name(entry->name);
        putchar('\n');
    }
    if (census->count > most)
        printf("%13s  and %zu more names, which --all lists\n", "", census->count - most);
}

static void print_text(const facts *self, const info_args *args)
{
    const cb_import_report *report = &self->report;
    printf("format   %s\n", report->format);
    if (report->unit)
        printf("source   %" PRIu64 " %s, %" PRIu64 " unfinished, %" PRIu64 " left out\n",
               report->stored, report->unit, report->unfinished, report->left_out);
    printf("chunks   %zu", self->world->chunks.count);
    if (self->entity_chunks)
        printf(", %zu with an entity", self->entity_chunks);
    if (self->has_bounds)
        printf("\nbounds   %d,%d,%d to %d,%d,%d", self->min[0], self->min[1], self->min[2],
               self->max[0], self->max[1], self->max[2]);
    printf("\nblocks   %" PRIu64 ": %" PRIu64 " opaque, %" PRIu64 " clear", self->total,
           self->by_class[CB_OPAQUE], self->by_class[CB_CLEAR]);
    if (self->by_class[CB_AIR])
        printf(", %" PRIu64 " not drawn", self->by_class[CB_AIR]);
    printf("\nhash     %016" PRIx64 "\n", self->hash);
    if (self->kind) {
        printf("block    ");
        print_name(self->kind->name);
        printf(" (%s) at %d,%d,%d\n", cb_class_name(self->kind->block_class), args->at.block[0],
               args->at.block[1], args->at.block[2]);
    }
    print_census("Blocks by name", &self->census, args->all ? SIZE_MAX : NAMES_SHOWN);
    print_census("Unknown names", &report->unknown, SIZE_MAX);
}

static bool describe(facts *self, const info_args *args, cb_error *error)
{
    FILE *json, *table;
    if (!cb_output_open(args->json, &json, error) || !cb_output_open(args->table, &table, error))
        return false;
    gather(self, &args->at);
    if (table)
        cb_import_report_write_table(&self->report, table);
    if (json)
        write_json(self, json);
    if (!cb_outputs_have_stdout())
        print_text(self, args);
    return cb_outputs_commit(error);
}

int cb_command_info(int argc, char **argv)
{
    static const cb_arg table[] = {
        {"at", "X,Y,Z", "Also name the block at this position", CB_ARG_CUSTOM,
         .offset = offsetof(info_args, at), .parse = parse_position},
        {"all", NULL, "List every block name, not only the commonest", CB_ARG_FLAG,
         .offset = offsetof(info_args, all)},
        {"json", "FILE", "Write the figures as JSON; - is standard output", CB_ARG_TEXT,
         .offset = offsetof(info_args, json)},
        {"write-blocks", "FILE", "Write the unknown names, largest first, as a table for --blocks",
         CB_ARG_TEXT, .offset = offsetof(info_args, table)},
        {0},
    };
    info_args args = {0};
    cb_import_options import = {0};
    const cb_arg_group groups[] = {{"Options", table, &args}, cb_import_group(&import), {0}};
    const cb_usage usage = {
        .command = "info",
        .synopsis = "WORLD [options]",
        .summary = "Describes a world in any format: its size, its hash and its blocks.",
        .examples = "cullbench info ~/.minecraft/saves/Survival --at 120,64,-35\n"
                    "cullbench info castle.schem --json -",
        .groups = groups,
        .min_operands = 1,
        .max_operands = 1,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);

    cb_error error;
    facts self = {0};
    self.world = cb_world_load(operands.items[0], &import, &self.report, &error);
    if (self.world)
        cb_import_report_print(&self.report, operands.items[0], stderr);
    const bool ok = self.world && describe(&self, &args, &error);
    cb_census_free(&self.census);
    cb_import_report_free(&self.report);
    cb_world_destroy(self.world);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}
