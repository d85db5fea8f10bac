/* The database is opened so that SQLite creates and changes nothing. It is read in batches, each a
 * short transaction, since a running game cannot save while one is open. */
#include "tool/worlds/luanti/luanti.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/machine.h"
#include "tool/system/memory.h"

enum { BUSY_WAIT_MS = 3000, BATCH_ROWS = 256, BATCH_BYTES = 1 << 22 };

/* The database, its write-ahead log and the log's index. */
enum { MAIN, LOG, LOG_INDEX, FILES };

/* Enough of their state to show that a writer has been at them. An absent file is all zeroes. */
typedef struct stamp {
    int64_t exists[FILES], size[FILES], modified_ns[FILES];
} stamp;

typedef struct row {
    int64_t rowid;
    bool placed; /* its position is that of a map block */
    cb_chunk_pos pos;
    size_t start, size; /* in the batch's data */
} row;

typedef struct map {
    cb_map_block_reader *blocks;
    cb_loader *loader;
    const char *path;
    char *files[FILES]; /* real names, from sqlite3_mprintf */
    sqlite3 *database;
    sqlite3_stmt *query; /* the data, the rowid, then the position */
    bool unlocked;       /* a writer does not know of this reader, and will not wait for it */
    stamp first, opened; /* before any reading, and when the database was last opened */

    bool resumable;      /* the table has rowids */
    int64_t rows_seen;   /* wanted or not */
    int64_t next_rowid;  /* the first that has not been taken */
    int64_t last_rowid;  /* when the reading began; a map block that is saved again moves past it */
    bool started, ended; /* some batch was taken; the last one was fetched */
    row *rows;
    size_t row_count, row_capacity;
    cb_bytes data;
} map;

/* ---- Opening ---- */

static stamp take_stamp(const map *self)
{
    stamp now = {0};
    for (int i = 0; i < FILES; i++) {
        cb_file_status status;
        if (!cb_file_stat(self->files[i], &status))
            continue;
        now.exists[i] = true;
        now.size[i] = (int64_t)status.size;
        now.modified_ns[i] = status.modified_ns;
    }
    return now;
}

static bool has_changed(const map *self, const stamp *since)
{
    const stamp now = take_stamp(self);
    return memcmp(&now, since, sizeof now) != 0;
}

static bool uses_log(const char *path)
{
    enum { READ_VERSION = 19, LOGGED = 2 };
    uint8_t header[READ_VERSION + 1] = {0};
    FILE *file = cb_file_open(path);
    if (!file)
        return false;
    const bool whole = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    return whole && header[READ_VERSION] == LOGGED;
}

/* Even a reader of a database with a write-ahead log makes the log and its index, and writes to the
 * second, unless it is told otherwise. Without an index to share, it can take no lock either. */
static char *make_uri(map *self, bool *private_index)
{
    const int64_t *exists = self->opened.exists;
    *private_index = exists[LOG] && !exists[LOG_INDEX];
    self->unlocked = *private_index || (!exists[LOG] && uses_log(self->files[MAIN]));
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, self->files[MAIN][0] == '/' ? "file://" : "file:///");
    for (const char *c = self->files[MAIN]; *c; c++)
        sqlite3_str_appendf(text, *c == '/' || *c == ':' ? "%c" : "%%%02X", (unsigned char)*c);
    if (*private_index)
        sqlite3_str_appendf(text, "?mode=ro&vfs=%s-none",
                            sqlite3_vfs_find("unix-none") ? "unix" : "win32");
    else
        sqlite3_str_appendall(text, self->unlocked ? "?immutable=1"
                                    : exists[LOG]  ? "?mode=ro&readonly_shm=1"
                                                   : "?mode=ro");
    return sqlite3_str_finish(text);
}

static bool fail_database(const map *self, cb_error *error)
{
    const int code = sqlite3_extended_errcode(self->database);
    if ((code & 0xff) == SQLITE_NOMEM)
        return cb_fail_memory(error);
    if (code == SQLITE_READONLY_ROLLBACK)
        return cb_fail(error, CB_ERR_IO,
                       "%s: the map was left half saved, as %s-journal shows; open and close it in "
                       "the game, which undoes that save",
                       self->path, cb_path_name(self->path));
    if ((code & 0xff) == SQLITE_BUSY || (code & 0xff) == SQLITE_READONLY)
        return cb_fail(error, CB_ERR_IO,
                       "%s: the map is locked, or was left half saved; try again once the game has "
                       "saved and closed it",
                       self->path);
    if (code == SQLITE_TOOBIG)
        return cb_fail(error, CB_ERR_LIMIT, "%s: a map block is larger than the limit of %zu bytes",
                       self->path, CB_MAX_INFLATED_CHUNK);
    return cb_fail(error, CB_ERR_INPUT, "%s: cannot be read as a Luanti map: %s", self->path,
                   sqlite3_errmsg(self->database));
}

static int prepare_query(map *self)
{
    /* From 5.12 a position is three columns. The game's tables have rowids; a converted one may
     * not, and is read in one transaction. */
    static const char *const queries[] = {
        "SELECT data, rowid, x, y, z FROM blocks WHERE rowid >= ? ORDER BY rowid",
        "SELECT data, rowid, pos FROM blocks WHERE rowid >= ? ORDER BY rowid",
        "SELECT data, 0, x, y, z FROM blocks",
        "SELECT data, 0, pos FROM blocks",
    };
    int result = SQLITE_ERROR;
    for (size_t i = 0; result == SQLITE_ERROR && i < CB_COUNT_OF(queries); i++)
        result = sqlite3_prepare_v2(self->database, queries[i], -1, &self->query, NULL);
    if (result == SQLITE_OK)
        self->resumable = sqlite3_bind_parameter_count(self->query) > 0;
    return result;
}

/* This and the functions that open and fetch return SQLite's result codes. */
static int query_integer(const map *self, const char *text, int64_t *value)
{
    sqlite3_stmt *query = NULL;
    int result = sqlite3_prepare_v2(self->database, text, -1, &query, NULL);
    result = result == SQLITE_OK ? sqlite3_step(query) : result;
    if (result == SQLITE_ROW)
        *value = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    return result;
}

static int open_database(map *self)
{
    bool private_index;
    self->opened = take_stamp(self);
    char *uri = make_uri(self, &private_index);
    int result =
        uri ? sqlite3_open_v2(uri, &self->database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL)
            : SQLITE_NOMEM;
    sqlite3_free(uri);
    if (result != SQLITE_OK)
        return result;
    sqlite3_busy_timeout(self->database, BUSY_WAIT_MS);
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    /* A view could compute for ever. */
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_limit(self->database, SQLITE_LIMIT_LENGTH, (int)CB_MAX_INFLATED_CHUNK);
    if (private_index)
        result = sqlite3_exec(self->database, "PRAGMA locking_mode=EXCLUSIVE", NULL, NULL, NULL);
    result = result == SQLITE_OK ? prepare_query(self) : result;
    if (result == SQLITE_OK && self->resumable && !self->started)
        query_integer(self, "SELECT max(rowid) FROM blocks", &self->last_rowid);
    return result;
}

static void close_database(map *self)
{
    sqlite3_finalize(self->query);
    sqlite3_close(self->database);
    self->query = NULL;
    self->database = NULL;
}

/* ---- Fetching a batch ---- */

enum { DATA_COLUMN, ROWID_COLUMN, POSITION_COLUMN };

static bool row_position(sqlite3_stmt *query, cb_chunk_pos *pos)
{
    int64_t values[3] = {0};
    const int count = sqlite3_column_count(query) - POSITION_COLUMN;
    for (int i = 0; i < count; i++) {
        if (sqlite3_column_type(query, POSITION_COLUMN + i) != SQLITE_INTEGER)
            return false;
        values[i] = sqlite3_column_int64(query, POSITION_COLUMN + i);
        if (count > 1 && (values[i] < -INT32_MAX || values[i] > INT32_MAX))
            return false;
    }
    *pos = (cb_chunk_pos){(int32_t)values[0], (int32_t)values[1], (int32_t)values[2]};
    return count > 1 || cb_map_block_position(values[0], pos);
}

/* False when out of memory. */
static bool fetch_row(map *self, int64_t rowid)
{
    row own = {.rowid = rowid, .start = self->data.size};
    own.placed = row_position(self->query, &own.pos);
    if (own.placed && !cb_loader_wants_chunk(self->loader, own.pos))
        return true;
    if (own.placed && !self->loader->listed) {
        const void *data = sqlite3_column_blob(self->query, DATA_COLUMN);
        if (!data && sqlite3_errcode(self->database) == SQLITE_NOMEM)
            return false;
        own.size = data ? (size_t)sqlite3_column_bytes(self->query, DATA_COLUMN) : 0;
        if (!CB_RESERVE(self->data.data, self->data.capacity, own.start + own.size + 1))
            return false;
        if (data)
            memcpy(self->data.data + own.start, data, own.size);
        self->data.size += own.size;
    }
    CB_GROW(self->rows, self->row_capacity, self->row_count + 1);
    self->rows[self->row_count++] = own;
    return true;
}

/* Ends the transaction. The next step starts another, at that row or the first after it. */
static void resume_at(map *self, int64_t rowid)
{
    sqlite3_reset(self->query);
    sqlite3_bind_int64(self->query, 1, rowid);
}

/* Sets *next to the rowid after those that it passed, even if it then fails. */
static int fetch_batch(map *self, int64_t *next)
{
    enum { MOST_STEPS = 16 * BATCH_ROWS }; /* a row that is not wanted costs little */
    self->row_count = self->data.size = 0;
    self->ended = false;
    *next = self->next_rowid;
    int result = self->query ? SQLITE_OK : open_database(self);
    if (result != SQLITE_OK)
        return result;
    if (self->resumable)
        resume_at(self, self->next_rowid);
    /* What was saved meanwhile is one batch, or a game that saves fast would never be caught up. */
    const bool takes_rest = self->next_rowid > self->last_rowid && has_changed(self, &self->first);
    for (int64_t steps = 0; takes_rest || (steps < MOST_STEPS && self->row_count < BATCH_ROWS &&
                                           self->data.size < BATCH_BYTES);
         steps++) {
        result = sqlite3_step(self->query);
        self->ended = result == SQLITE_DONE;
        if (result != SQLITE_ROW)
            return self->ended ? SQLITE_OK : result;
        const int64_t rowid = sqlite3_column_int64(self->query, ROWID_COLUMN);
        self->rows_seen++;
        if (!fetch_row(self, rowid))
            return SQLITE_NOMEM;
        if (!self->resumable)
            continue;
        self->ended = rowid == INT64_MAX;
        if (self->ended)
            break;
        /* In a corrupt file rowids may go backwards, and resuming there would never end. */
        *next = CB_MAX(*next, rowid + 1);
    }
    self->ended |= self->resumable && *next == self->next_rowid;
    if (self->resumable)
        sqlite3_reset(self->query);
    return SQLITE_OK;
}

/* If a writer came by unseen, the rows may mix two states of the file, and an error means nothing.
 * The same goes for a failure to open a log that was just being made or removed. The database is
 * then opened afresh, which shares the writer's locks if it is still there. It stays closed for as
 * long as the attempt took, since a writer can clear its log only while nobody reads. */
static bool fetch_steady_batch(map *self, int64_t *next, int *result)
{
    enum { PATIENCE_S = 30, LEAST_PAUSE_NS = 1000000, QUIET_ATTEMPTS = 20 };
    const int64_t rows_before = self->rows_seen;
    const uint64_t deadline = cb_now_ns() + PATIENCE_S * UINT64_C(1000000000);
    int quiet = 0;
    for (uint64_t start = cb_now_ns(); start < deadline; start = cb_now_ns()) {
        self->rows_seen = rows_before;
        *result = fetch_batch(self, next);
        const bool failed = *result != SQLITE_OK && *result != SQLITE_BUSY;
        const bool disturbed = (self->unlocked || failed) && has_changed(self, &self->opened);
        const bool may_pass = *result == SQLITE_READONLY || *result == SQLITE_CANTOPEN;
        if (!disturbed && !(may_pass && quiet++ < QUIET_ATTEMPTS))
            return true;
        if (!self->resumable && self->started)
            break;
        close_database(self);
        cb_sleep_ns(LEAST_PAUSE_NS + cb_now_ns() - start);
    }
    return false;
}

/* ---- Reading ---- */

static bool take_batch(map *self, cb_error *error)
{
    for (size_t i = 0; i < self->row_count; i++) {
        const row *own = &self->rows[i];
        if (own->placed) {
            const uint8_t *data = own->size ? self->data.data + own->start : NULL;
            if (!cb_map_block_take(self->blocks, self->path, own->pos, data, own->size, error))
                return false;
            continue;
        }
        cb_error_set(error, CB_ERR_INPUT, "%s: row %lld: its position is not that of a map block",
                     self->path, (long long)own->rowid);
        if (!cb_loader_skip_unplaced(self->loader, error))
            return false;
    }
    self->started = true;
    return true;
}

/* Steps past the rows of ruined pages, faster and faster. False if there are none beyond them. */
static bool step_past_ruin(map *self)
{
    enum { TRIES_AT_EACH_STRIDE = 256 };
    int64_t rowid = CB_MAX(self->next_rowid, 0);
    for (int tries = 0; tries < 62 * TRIES_AT_EACH_STRIDE; tries++) {
        const int64_t stride = (int64_t)1 << (tries / TRIES_AT_EACH_STRIDE);
        if (rowid > INT64_MAX - stride)
            return false;
        rowid += stride;
        resume_at(self, rowid);
        if (sqlite3_step(self->query) != SQLITE_CORRUPT) {
            self->next_rowid = rowid;
            return true;
        }
    }
    return false;
}

/* In a file that was copied in the middle of a save, the table may seem to end early with no error.
 * SQLite counts rows in the index of positions, which is a second witness. */
static bool check_count(map *self, cb_error *error)
{
    int64_t count = self->rows_seen;
    const int result = query_integer(self, "SELECT count(*) FROM blocks", &count);
    const bool differs = result == SQLITE_CORRUPT || count != self->rows_seen;
    if (!differs || has_changed(self, &self->first))
        return true;
    cb_error_set(error, CB_ERR_INPUT,
                 "%s: its index does not agree with the %lld map blocks that can be found, as in a "
                 "copy that was made during a save and lacks the journal",
                 self->path, (long long)self->rows_seen);
    return cb_loader_skip(self->loader, error);
}

static bool read_batches(map *self, cb_error *error)
{
    self->first = take_stamp(self);
    bool ruined = false;
    while (!self->ended) {
        int64_t next;
        int result;
        if (!fetch_steady_batch(self, &next, &result))
            return cb_fail(error, CB_ERR_IO,
                           "%s: the map kept changing while it was read; try again once the game "
                           "has saved and closed it",
                           self->path);
        if (!take_batch(self, error))
            return false;
        self->next_rowid = next;
        if (result == SQLITE_OK)
            continue;
        if (result == SQLITE_NOMEM)
            return cb_fail_memory(error);
        fail_database(self, error);
        if (result != SQLITE_CORRUPT || !self->query ||
            !cb_loader_skip_unplaced(self->loader, error))
            return false;
        ruined = true;
        self->ended = !self->resumable || !step_past_ruin(self);
    }
    return ruined || self->loader->is_later_pass || check_count(self, error);
}

void cb_sqlite_map_recover(const char *copy)
{
    /* SQLite plays a journal back when it first reads a database that it may write. If that fails,
     * so will the reading, with the cause. */
    sqlite3 *database = NULL;
    if (sqlite3_open_v2(copy, &database, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK)
        sqlite3_exec(database, "PRAGMA schema_version", NULL, NULL, NULL);
    sqlite3_close(database);
}

bool cb_sqlite_map_read(cb_map_block_reader *blocks, const char *file, const char *path,
                        cb_error *error)
{
    static const char *const suffixes[FILES] = {"", "-wal", "-shm"};
    char *real = cb_path_real(file);
    if (!real)
        return cb_fail(error, CB_ERR_IO, "%s: cannot open: %s", path, strerror(errno));
    map self = {.blocks = blocks,
                .loader = cb_map_block_loader(blocks),
                .path = path,
                .next_rowid = INT64_MIN,
                .last_rowid = INT64_MAX};
    for (int i = 0; i < FILES; i++) {
        self.files[i] = cb_need_block(sqlite3_mprintf("%s%s", real, suffixes[i]));
        cb_file_protect(self.files[i]);
    }
    const bool ok = read_batches(&self, error);
    close_database(&self);
    for (int i = 0; i < FILES; i++)
        sqlite3_free(self.files[i]);
    cb_bytes_free(&self.data);
    free(self.rows);
    free(real);
    return ok;
}
