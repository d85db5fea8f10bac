#include "base/hosted.h"

#include "base/config.h"
#include "base/error.h"

const cb_hosted *cb_hosted_get(const char *feature, cb_error *error)
{
#if CB_HAVE_HOSTED
    (void)feature;
    (void)error;
    return &cb_hosted_calls;
#else
    cb_error_set(error, CB_ERR_UNSUPPORTED,
                 "%s needs the installed libcullbench; this build starts no threads and loads no "
                 "libraries",
                 feature);
    return NULL;
#endif
}
