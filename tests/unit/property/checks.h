/* Plays a scenario through cullers and counts the frames in which one breaks a promise. */
#ifndef CB_TESTS_CHECKS_H
#define CB_TESTS_CHECKS_H

#include "unit/property/scenario.h"
#include "unit/property/variants.h"

typedef enum fault { FALSE_CULL, HIDDEN_BOX, INCONSISTENCY, FAULT_KINDS } fault;

typedef struct tally {
    bool quiet; /* set it when faults are expected */
    size_t faults[FAULT_KINDS];
    size_t frames, culls, visible, boxes;
} tally;

/* Every truly visible chunk is kept, once, and every box that a ray reaches. With `lagging`, edited
 * chunks are invalidated at once and rebuilt some frames later, and some start out that way. */
void check_safety(const scenario *scene, const spec_list *specs, bool lagging, tally *result);

/* The chunks kept are the same with every instruction set, after moving everything by whole chunks,
 * and, in the last frame, in a culler that has just loaded the edited world. */
void check_sameness(const scenario *scene, const spec_list *specs, tally *result);

/* Beam's region queries, from boxes round each frame's eye, keep all that the frame and grazing
 * rays from the box can see. `lagging` is as above. */
void check_regions(const scenario *scene, const spec_list *specs, bool lagging, tally *result);

/* A view that has answered other frames and region queries gives what a new one gives: for a frame
 * after cb_view_reset, and for a region query even without. */
void check_used_views(const scenario *scene, const spec_list *specs, tally *result);

#endif
