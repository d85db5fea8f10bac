/* Specs for every registered culler, made from the options that it declares. */
#ifndef CB_TESTS_VARIANTS_H
#define CB_TESTS_VARIANTS_H

#include "support/culler.h"

#define MAX_SPECS 256
#define SPEC_SIZE 1024

typedef struct spec_list {
    char items[MAX_SPECS][SPEC_SIZE];
    int count;
} spec_list;

/* CB_PROPERTY_SPEC alone, if that is set. Otherwise each culler's defaults, CB_PROPERTY_VARIANTS
 * variants of it, and two chains. Successive variants count through all combinations of a culler's
 * first five switches, and the next seed goes on where this one stops. */
void specs_for_seed(spec_list *specs, uint64_t seed, bool with_lossy);

/* Fails the test if the spec is refused. */
cb_culler *open_spec(const char *spec, cb_isa isa, int32_t max_distance);

#endif
