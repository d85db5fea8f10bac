/* Which instruction sets this build and this CPU have. */
#ifndef CB_BASE_CPU_H
#define CB_BASE_CPU_H

#include "cullbench.h"

const char *cb_isa_name(cb_isa isa);
bool cb_isa_available(cb_isa isa);
/* The first of AVX2, SSE4, NEON, SIMD128 and scalar that is available. A culler for which AVX-512
 * pays asks for it by name. */
cb_isa cb_isa_default(void);
/* A usage error for an unknown name, and for a set that is not available. */
bool cb_isa_parse(const char *name, cb_isa *isa, cb_error *error);

#endif
