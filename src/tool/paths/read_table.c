/* Logs with named columns: CSV, and JSON Lines, whose keys are matched as headings are. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "tool/paths/log.h"
#include "tool/paths/readers.h"
#include "tool/text/csv.h"
#include "tool/text/text.h"

enum {
    X,
    Y,
    Z,
    YAW,
    PITCH,
    ROLL,
    T,
    FOV,
    DISTANCE,
    QX,
    QY,
    QZ,
    QW,
    ROT_X,
    ROT_Y,
    ROT_Z,
    ROT_W,
    TIME,
    TICK,
    MILLIS,
    FRAME,
    COLUMNS
};

#define POSITION(a) \
    "pos" a "|position" a "|" a "pos|eye" a "|cam" a "|camera" a "|p" a "|loc" a "|location" a
#define QUATERNION(a) "quat" a "|quaternion" a "|orientation" a "|rotationquaternion" a
#define ROTATION(a) "rotation" a "|r" a "|" a "rot|euler" a "|eulerangles" a "|rotationeuler" a

static const cb_csv_column columns[COLUMNS] = {
    [X] = {"x", POSITION("x"), true},
    [Y] = {"y", POSITION("y"), true},
    [Z] = {"z", POSITION("z"), true},
    [YAW] = {"yaw", "lookhorizontal|camyaw|camerayaw|rotationyaw|rotyaw", false},
    [PITCH] = {"pitch", "lookvertical|campitch|camerapitch|rotationpitch|rotpitch", false},
    [ROLL] = {"roll", "camroll|cameraroll|rotationroll", false},
    [T] = {"t", NULL, false},
    [FOV] = {"fov", "fieldofview", false},
    [DISTANCE] = {"distance", "renderdistance|viewdistance", false},
    [QX] = {"qx", QUATERNION("x"), false},
    [QY] = {"qy", QUATERNION("y"), false},
    [QZ] = {"qz", QUATERNION("z"), false},
    [QW] = {"qw", QUATERNION("w"), false},
    [ROT_X] = {"rot_x", ROTATION("x"), false},
    [ROT_Y] = {"rot_y", ROTATION("y"), false},
    [ROT_Z] = {"rot_z", ROTATION("z"), false},
    [ROT_W] = {"rot_w", ROTATION("w"), false},
    [TIME] = {"time", "seconds|elapsed|timestamp|ts", false},
    [TICK] = {"tick", "ticks|gametick|servertick|clienttick|timeticks", false},
    [MILLIS] = {"millis", "milli|milliseconds|timems|timestampms|elapsedms|timemillis", false},
    [FRAME] = {"frame", "framenumber|gametime|worldtime", false},
};

typedef enum need { UNUSED, OPTIONAL, REQUIRED } need;

typedef struct table {
    cb_log log;
    /* From the header, or the first line of JSON. */
    bool has[COLUMNS];
    char units[COLUMNS][CB_CSV_UNIT_SIZE];
    /* Which of the columns the poses come from. */
    need needs[COLUMNS];
    size_t angles[3];
    size_t quaternion; /* the first of four columns, or 0 */
    size_t time;       /* or 0 */
} table;

/* ---- Columns ---- */

static bool choose_rotation(table *self, cb_error *error)
{
    const bool *has = self->has, named = has[YAW] || has[PITCH];
    if (!named && (has[QX] || has[QW] || has[ROT_W])) {
        self->quaternion = has[ROT_W] ? ROT_X : QX;
        for (size_t i = 0; i < 4; i++)
            self->needs[self->quaternion + i] = REQUIRED;
        return true;
    }
    cb_path_options *options = &self->log.options;
    const bool by_axis = !named && (has[ROT_X] || has[ROT_Y]);
    cb_angle_unit stated = CB_ANGLES_USUAL;
    for (size_t i = 0; i < 3; i++) {
        const size_t column =
            by_axis ? ROT_X + (size_t)cb_engines[options->convention].turns[i] : YAW + i;
        const char *text = self->units[column];
        self->angles[i] = column;
        self->needs[column] = i < 2 ? REQUIRED : OPTIONAL;
        const bool degrees = !strncmp(text, "deg", 3) || !strcmp(text, "\xc2\xb0");
        if (!degrees && strncmp(text, "rad", 3) != 0)
            continue;
        const cb_angle_unit unit = degrees ? CB_ANGLES_DEGREES : CB_ANGLES_RADIANS;
        if (stated != CB_ANGLES_USUAL && stated != unit)
            return cb_fail(error, CB_ERR_INPUT, "the header mixes degrees and radians");
        stated = unit;
    }
    if (options->angles == CB_ANGLES_USUAL)
        options->angles = stated;
    return true;
}

static bool choose_time(table *self, cb_error *error)
{
    static const size_t order[] = {T, TIME, TICK, MILLIS, FRAME};
    cb_log *log = &self->log;
    cb_path_options *options = &log->options;
    const bool ticks_are_known = options->convention <= CB_CONVENTION_MINECRAFT;
    /* A count of unknown pace is no use as a time, until the user or the sampling calls for one. */
    const bool counts = options->time_unit || (options->fps && !options->key_seconds);
    for (size_t i = 0; i < CB_COUNT_OF(order) && !self->time; i++) {
        const size_t column = order[i];
        const bool is_counter = column == FRAME || (column == TICK && !ticks_are_known);
        if (!self->has[column] || (is_counter && (!counts || self->has[MILLIS])))
            continue;
        const char *unit = self->units[column];
        self->time = column;
        self->needs[column] = REQUIRED;
        log->clock = is_counter ? CB_CLOCK_COUNTER : column == T ? CB_CLOCK_T : CB_CLOCK_TIME;
        log->from_first = !unit[0];
        if (!unit[0] && !is_counter)
            unit = column == TICK ? "ticks" : column == MILLIS ? "ms" : "";
        if (unit[0] && !options->time_unit && !cb_time_unit_parse(unit, &options->time_unit, NULL))
            return cb_fail(
                error, CB_ERR_INPUT,
                "the header gives time in \"%s\"; say what that is with --time-unit " CB_TIME_UNITS,
                unit);
    }
    return true;
}

static bool choose_columns(table *self, cb_error *error)
{
    cb_path_options *options = &self->log.options;
    const char *unit = self->units[X];
    if (!options->block_size)
        options->block_size =
            !strcmp(unit, "cm") ? 100 : !strcmp(unit, "m") || !strcmp(unit, "blocks");
    self->needs[X] = self->needs[Y] = self->needs[Z] = REQUIRED;
    self->needs[FOV] = self->needs[DISTANCE] = OPTIONAL;
    return choose_rotation(self, error) && choose_time(self, error);
}

/* A value is NAN where the row has none. */
static bool add_row(table *self, const double values[COLUMNS], cb_error *error)
{
    cb_logged_pose logged = {{values[X], values[Y], values[Z]}, .has_quaternion = self->quaternion};
    if (self->quaternion)
        memcpy(logged.quaternion, values + self->quaternion, sizeof logged.quaternion);
    for (int i = 0; i < 3 && !self->quaternion; i++)
        logged.angles[i] = isnan(values[self->angles[i]]) ? 0 : values[self->angles[i]];
    const double fov =
        values[FOV] * (strncmp(self->units[FOV], "rad", 3) ? 1 : CB_DEGREES_PER_RADIAN);
    const double distance = values[DISTANCE];
    if (fov == 0)
        return cb_fail(error, CB_ERR_LIMIT, "fov is 0, outside the limits of %g to %g", CB_MIN_FOV,
                       CB_MAX_FOV);
    if (!isnan(distance) &&
        (distance < 0 || distance > CB_MAX_LOD_DISTANCE || distance != floor(distance)))
        return cb_fail(error, CB_ERR_LIMIT,
                       "distance is %.15g; expected whole chunks, from 0 to the limit of %d",
                       distance, CB_MAX_LOD_DISTANCE);
    const cb_frame frame = {.t = self->time ? values[self->time] : NAN,
                            .fov = isnan(fov) ? 0 : fov,
                            .distance = isnan(distance) ? -1 : (int32_t)distance};
    return cb_log_add(&self->log, &logged, frame, error);
}

/* ---- CSV ---- */

/* Called on the first row. A "time" of 12:30:01 is just one more column, unless times are needed.
 */
static bool read_header(table *self, const cb_csv *csv, cb_error *error)
{
    static const size_t optional[] = {ROLL, FOV, DISTANCE, TIME};
    for (size_t i = 0; i < COLUMNS; i++) {
        self->has[i] = cb_csv_has(csv, i) && (i < TIME || self->log.options.fps ||
                                              cb_csv_real(csv, i, &(double){0}, NULL));
        snprintf(self->units[i], CB_CSV_UNIT_SIZE, "%s", cb_csv_unit(csv, i));
    }
    if (!choose_columns(self, error))
        return false;
    for (size_t i = 0; i < COLUMNS; i++)
        if (self->needs[i] == REQUIRED && !cb_csv_require(csv, i, error))
            return false;
    /* Logs have columns of their own, so a near miss is worth a warning but not a refusal. */
    for (size_t i = 0; i < CB_COUNT_OF(optional); i++) {
        const char *slip = cb_csv_slip(csv, optional[i]);
        if (slip && !(optional[i] == TIME && self->time))
            cb_path_warn(self->log.path, "the column \"%.40s\" is ignored; did you mean \"%s\"?",
                         slip, columns[optional[i]].name);
    }
    return true;
}

static bool read_row(table *self, const cb_csv *csv, cb_error *error)
{
    double values[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        values[i] = NAN;
        const bool wanted = self->needs[i] == REQUIRED || (self->needs[i] && *cb_csv_text(csv, i));
        if (wanted && !cb_csv_real(csv, i, &values[i], error))
            return false;
    }
    return add_row(self, values, error) || cb_fail_in(error, "line %zu", cb_csv_line(csv));
}

bool cb_path_read_csv(cb_path *path, const char *text, const cb_path_options *options,
                      cb_error *error)
{
    table self = {.log = {.path = path, .options = *options}};
    cb_csv *csv = cb_csv_open(text, columns, COLUMNS, error);
    bool ok = csv != NULL;
    for (bool found = true; ok && found;)
        ok = cb_csv_next(csv, &found, error) &&
             (!found || ((path->frame_count > 0 || read_header(&self, csv, error)) &&
                         read_row(&self, csv, error)));
    cb_csv_close(csv);
    return ok && cb_log_finish(&self.log, false, error);
}

bool cb_path_detect_csv(const char *text)
{
    cb_csv *csv = cb_csv_open(text, columns, COLUMNS, NULL);
    const bool found = csv != NULL;
    cb_csv_close(csv);
    return found;
}

/* ---- JSON Lines ---- */

typedef struct match {
    const cJSON *node;
    size_t rank;
    bool repeated;
    char unit[CB_CSV_UNIT_SIZE];
} match;

static void offer(match matches[COLUMNS], const char *name, const cJSON *node)
{
    match own = {node, 0, false, ""};
    const size_t column = cb_csv_match(name, columns, COLUMNS, &own.rank, own.unit);
    if (column == COLUMNS)
        return;
    match *best = &matches[column];
    best->repeated |= best->node && own.rank == best->rank;
    if (!best->node || own.rank < best->rank)
        *best = own;
}

/* An object such as "player" only wraps the pose. In any other, such as "velocity", x is another x.
 */
static bool is_wrapper(const char *key)
{
    static const char *const keys[] = {"player",    "bot",  "camera", "pose",
                                       "transform", "data", "look",   "location_stats"};
    return cb_choose("key", key, keys, CB_COUNT_OF(keys), CB_ERR_INPUT, &(size_t){0}, NULL);
}

/* {"pos": {"x": 1}} and {"pos": [1, 2, 3]} both have a "pos.x". Two numbers are a yaw and a pitch,
 * as in Minecraft's "Rotation". Four could be in either order, so they are passed over. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than CB_MAX_JSON_DEPTH */
static void match_members(match matches[COLUMNS], const cJSON *parent, const char *prefix)
{
    static const char *const items[][3] = {[2] = {"yaw", "pitch"}, [3] = {"x", "y", "z"}};
    const int count = cJSON_IsArray(parent) ? cJSON_GetArraySize(parent) : 0;
    int index = 0;
    for (const cJSON *node = count > 3 || count == 1 ? NULL : parent->child; node;
         node = node->next) {
        const char *key = count ? items[count][index++] : node->string;
        char name[96];
        snprintf(name, sizeof name, "%.46s.%.46s", prefix, key);
        if (node->child)
            match_members(matches, node,
                          cJSON_IsObject(node) && !*prefix && is_wrapper(key) ? "" : name);
        else if (!cJSON_IsNull(node))
            offer(matches, name, node);
        /* Servers' locations hold the angles too. */
        if (!node->child && !count && *prefix && (!strcmp(key, "yaw") || !strcmp(key, "pitch")) &&
            (strstr(prefix, ".pos") == prefix || strstr(prefix, ".loc") == prefix))
            offer(matches, key, node);
    }
}

static bool number_of(const cJSON *node, double *value)
{
    *value = node->valuedouble;
    return cJSON_IsNumber(node) ||
           (cJSON_IsString(node) && cb_parse_real(node->valuestring, value));
}

static bool read_object(table *self, const cJSON *object, cb_error *error)
{
    match matches[COLUMNS] = {0};
    double values[COLUMNS];
    if (!cJSON_IsObject(object))
        return cb_fail(error, CB_ERR_INPUT, "expected an object");
    if (cb_json_member(object, "edits"))
        return cb_fail(error, CB_ERR_INPUT, "edits need a JSON file with \"frames\"");
    match_members(matches, object, "");
    /* A line with no position is some other event. */
    if (!matches[X].node && !matches[Y].node && !matches[Z].node)
        return true;
    const bool is_first = self->log.path->frame_count == 0;
    for (size_t i = 0; is_first && i < COLUMNS; i++) {
        const cJSON *node = matches[i].node;
        self->has[i] = node && (i < TIME || self->log.options.fps || number_of(node, &values[i]));
        memcpy(self->units[i], matches[i].unit, CB_CSV_UNIT_SIZE);
    }
    if (is_first && !choose_columns(self, error))
        return false;
    for (size_t i = 0; i < COLUMNS; i++) {
        const cJSON *node = self->needs[i] ? matches[i].node : NULL;
        values[i] = NAN;
        const char *fault = !node ? (self->needs[i] == REQUIRED ? "is missing" : NULL)
                            : matches[i].repeated          ? "is given twice"
                            : !number_of(node, &values[i]) ? "is not a number"
                                                           : NULL;
        if (fault)
            return cb_fail(error, CB_ERR_INPUT, "\"%s\" %s", columns[i].name, fault);
    }
    return add_row(self, values, error);
}

static bool finish_objects(table *self, cb_error *error)
{
    if (self->log.path->frame_count == 0)
        return cb_fail(error, CB_ERR_INPUT, "no line has a position, with keys such as x, y and z");
    return cb_log_finish(&self->log, false, error);
}

bool cb_path_read_json_lines(cb_path *path, char *text, const cb_path_options *options,
                             cb_error *error)
{
    table self = {.log = {.path = path, .options = *options}};
    for (int number = 1; text; number++) {
        const char *line = cb_text_trim(strsep(&text, "\n"));
        if (!*line || strchr("#/`", *line))
            continue;
        cJSON *object = cb_json_parse_line(line, number, error);
        const bool ok =
            object && (read_object(&self, object, error) || cb_fail_in(error, "line %d", number));
        cJSON_Delete(object);
        if (!ok)
            return false;
    }
    return finish_objects(&self, error);
}

bool cb_path_read_json_log(cb_path *path, const cJSON *array, const cb_path_options *options,
                           cb_error *error)
{
    table self = {.log = {.path = path, .options = *options}};
    for (const cJSON *object = array->child; object; object = object->next)
        if (!read_object(&self, object, error))
            return cb_fail_in(error, "line %d", object->valueint);
    return finish_objects(&self, error);
}
