/* A walk along the edge of the budget, one knob at a time. While the setting fits, it buys
 * tightness with the move that gives most for its time; while it does not, it saves time with the
 * move that loses least. Crossing back and forth so trades poor uses of time for good ones
 * (Glover's strategic oscillation). Trials are dear, so a move's last result stands as its
 * estimate, and only the move that looks best is measured again (Minoux's lazy greedy method). */
#include "tool/tune/search.h"
#include "tool/system/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TRIALS 4096
#define PATIENCE 200    /* trials in a row that may be no better */
#define WANDER_LIMIT 16 /* trials that may be no better before the walk returns to the best */
#define REFRESH_EVERY 4 /* one trial in so many renews the oldest estimate instead */
#define STRIDE 2        /* rungs of a number that a move climbs */
/* These three are logarithms of ratios. */
#define TIME_NOISE 0.03
#define OVERSHOOT 0.35 /* how far past the budget a move may lead */
/* A move that fits is taken at first sight if it gives this much for its time. */
#define BARGAIN 0.5

/* To one choice of a knob, or up or down its numbers. */
typedef struct move {
    size_t knob;
    int choice, direction;
    /* What it changed when it was last measured, as logarithms. A greater gain is tighter. */
    double gain, cost, holes;
    bool usable;
    size_t measured_at; /* the count of trials then; 0 if it never was */
} move;

struct cb_search {
    const cb_knobs *knobs;
    cb_tried tried[MAX_TRIALS];
    bool walked[MAX_TRIALS]; /* the walk never steps on a setting twice */
    size_t count;
    const cb_tried *current;
    move *moves;
    size_t move_count;
    move *pending; /* whose trial is under way; NULL for a trial off the walk */
    double budget_ms;
    size_t improved_at, returned_at;
};

cb_search *cb_search_create(const cb_knobs *knobs)
{
    cb_search *self = cb_new(1, sizeof *self);
    move *moves = cb_new(knobs->count * CB_MAX_KNOB_VALUES + 1, sizeof *moves);
    self->knobs = knobs;
    self->moves = moves;
    /* Choices come first, since they often decide whether a number matters. */
    for (size_t i = 0; i < knobs->count; i++)
        for (int choice = 0; !knobs->items[i].ordered && choice < knobs->items[i].count; choice++)
            moves[self->move_count++] = (move){.knob = i, .choice = choice};
    for (size_t i = 0; i < knobs->count; i++)
        for (int direction = -1; knobs->items[i].ordered && direction <= 1; direction += 2)
            moves[self->move_count++] = (move){.knob = i, .direction = direction};
    return self;
}

void cb_search_destroy(cb_search *search)
{
    if (search)
        free(search->moves);
    free(search);
}

size_t cb_search_count(const cb_search *search)
{
    return search->count;
}

/* ---- Settings ---- */

static bool is_better(const cb_trial *a, const cb_trial *b, double budget_ms)
{
    const bool a_fits = a->ms <= budget_ms, b_fits = b->ms <= budget_ms;
    if (!a->usable || !b->usable)
        return a->usable;
    if (a->false_culls != b->false_culls)
        return a->false_culls < b->false_culls;
    if (a_fits != b_fits)
        return a_fits;
    if (a_fits && a->efficiency_pct != b->efficiency_pct)
        return a->efficiency_pct > b->efficiency_pct;
    /* The earlier keeps its place against noise, as it is nearer to the defaults. */
    return log(b->ms / a->ms) > TIME_NOISE;
}

const cb_tried *cb_search_best(const cb_search *search, double budget_ms)
{
    const cb_tried *best = search->tried;
    for (size_t i = 1; i < search->count; i++)
        best =
            is_better(&search->tried[i].trial, &best->trial, budget_ms) ? &search->tried[i] : best;
    return best->trial.usable ? best : NULL;
}

static const cb_tried *find(const cb_search *self, const cb_knob_values *values)
{
    for (size_t i = 0; i < self->count; i++)
        if (memcmp(self->tried[i].values.at, values->at, self->knobs->count) == 0)
            return &self->tried[i];
    return NULL;
}

/* ---- Moves ---- */

/* False if the move leads nowhere from the current setting. */
static bool destination(const cb_search *self, const move *own, cb_knob_values *values)
{
    *values = self->current->values;
    const int from = values->at[own->knob], last = self->knobs->items[own->knob].count - 1;
    const int to = own->direction ? from + STRIDE * own->direction : own->choice;
    values->at[own->knob] = (uint8_t)(to < 0 ? 0 : to > last ? last : to);
    return values->at[own->knob] != from;
}

static void estimate(const cb_search *self, move *own, const cb_trial *to)
{
    const cb_trial *from = &self->current->trial;
    own->usable = to->usable;
    own->measured_at = self->count;
    if (!to->usable)
        return;
    /* By the hidden quads that are still drawn, since each method removes a share of those. */
    own->gain = log((101 - from->efficiency_pct) / (101 - to->efficiency_pct));
    own->cost = log(to->ms / from->ms);
    own->holes = log1p((double)to->false_culls) - log1p((double)from->false_culls);
}

static bool is_free(const move *own)
{
    return (own->gain > 0 && own->cost <= 0) || (own->gain >= 0 && own->cost < -2 * TIME_NOISE);
}

/* How good the move looks from the current setting. NaN if it should not be made. */
static double appeal(const cb_search *self, const move *own)
{
    const cb_trial *here = &self->current->trial;
    const double room = log(self->budget_ms / here->ms);
    if (!own->usable || own->holes > 0)
        return NAN;
    if (here->false_culls > 0)
        return own->holes < 0 ? -own->holes : NAN;
    if (is_free(own))
        return 1000 + own->gain - own->cost;
    if (room < 0)
        return own->cost < -TIME_NOISE ? own->gain / -own->cost : NAN;
    return own->gain > 0 && own->cost < room + OVERSHOOT ? own->gain / (own->cost + TIME_NOISE)
                                                         : NAN;
}

static void stand_on(cb_search *self, const cb_tried *setting)
{
    self->current = setting;
    self->walked[setting - self->tried] = true;
}

/* The knob's other moves are now measured from the new value. */
static void take(cb_search *self, const move *own, const cb_tried *to)
{
    const move taken = *own;
    for (move *other = self->moves; other < self->moves + self->move_count; other++) {
        if (other->knob != taken.knob || other == own)
            continue;
        if (taken.direction || other->choice == self->current->values.at[taken.knob])
            *other = (move){other->knob, other->choice, other->direction, .usable = true,
                            .measured_at = taken.measured_at};
        other->gain -= taken.gain;
        other->cost -= taken.cost;
        other->holes -= taken.holes;
    }
    stand_on(self, to);
}

/* ---- The walk ---- */

/* The untried move whose estimate is oldest, or NULL. */
static move *stalest_move(cb_search *self)
{
    move *stalest = NULL;
    for (move *own = self->moves; own < self->moves + self->move_count; own++) {
        cb_knob_values values;
        if (destination(self, own, &values) && !find(self, &values) &&
            (!stalest || own->measured_at < stalest->measured_at))
            stalest = own;
    }
    return stalest;
}

/* The move with most appeal, or NULL. *to is its destination if that has been tried. */
static move *best_move(cb_search *self, const cb_tried **to)
{
    move *best = NULL;
    double most = -INFINITY;
    for (move *own = self->moves; own < self->moves + self->move_count; own++) {
        cb_knob_values values;
        if (!destination(self, own, &values))
            continue;
        const cb_tried *known = find(self, &values);
        if (known)
            estimate(self, own, &known->trial);
        if (!(known && self->walked[known - self->tried]) && appeal(self, own) > most) {
            most = appeal(self, own);
            best = own;
            *to = known;
        }
    }
    return best;
}

/* Takes the moves whose results are known, and returns the next that needs a trial, or NULL. */
static move *walk(cb_search *self)
{
    for (;;) {
        move *stalest = stalest_move(self);
        /* Every choice is measured first. The numbers are many, so measuring them takes turns with
         * the walk, and a search that is cut short has still combined the best choices. */
        const bool is_new = stalest && stalest->measured_at == 0;
        if ((is_new && !stalest->direction) ||
            (stalest && self->count % (is_new ? 2 : REFRESH_EVERY) == 0))
            return stalest;
        const cb_tried *to = NULL;
        move *best = best_move(self, &to);
        if (!best || !to)
            return best ? best : stalest;
        take(self, best, to);
    }
}

/* An untried setting that differs from this one in one knob, by as few rungs as possible. */
static bool untried_beside(const cb_search *self, const cb_tried *setting, cb_knob_values *values)
{
    for (int rungs = 1; rungs < CB_MAX_KNOB_VALUES; rungs++) {
        for (size_t i = 0; i < 2 * self->knobs->count; i++) {
            const int to = setting->values.at[i / 2] + (i % 2 ? -rungs : rungs);
            if (to < 0 || to >= self->knobs->items[i / 2].count)
                continue;
            *values = setting->values;
            values->at[i / 2] = (uint8_t)to;
            if (!find(self, values))
                return true;
        }
    }
    return false;
}

bool cb_search_next(cb_search *search, double budget_ms, cb_knob_values *values)
{
    if (search->count == MAX_TRIALS || search->count > search->improved_at + PATIENCE)
        return false;
    search->budget_ms = budget_ms;
    search->pending = NULL;
    *values = cb_knobs_start(search->knobs);
    const cb_tried *best = cb_search_best(search, budget_ms);
    if (best && search->count > search->returned_at + WANDER_LIMIT) {
        stand_on(search, best);
        search->returned_at = search->count;
    }
    bool found = search->count == 0;
    if (best && (search->pending = walk(search)))
        found = destination(search, search->pending, values);
    /* Where the walk is stuck, the search fills in round the best, and then round the others. */
    found = found || (best && untried_beside(search, best, values));
    for (size_t i = 0; !found && i < search->count; i++)
        found = untried_beside(search, &search->tried[i], values);
    search->tried[search->count].values = *values;
    return found;
}

void cb_search_tell(cb_search *search, cb_trial trial)
{
    cb_tried *setting = &search->tried[search->count++];
    setting->trial = trial;
    const bool is_best = cb_search_best(search, search->budget_ms) == setting;
    if (is_best)
        search->improved_at = search->returned_at = search->count;
    move *own = search->pending;
    if (!own) {
        if (is_best)
            stand_on(search, setting);
        return;
    }
    estimate(search, own, &trial);
    const bool is_bargain =
        trial.ms <= search->budget_ms && own->gain > 0 && own->gain > BARGAIN * own->cost;
    if (trial.usable && trial.false_culls == 0 && (is_free(own) || is_bargain))
        take(search, own, setting);
}
