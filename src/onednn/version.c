#include "onednn/version.h"

#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>

ik_text ik_onednn_version(void) {
    const dnnl_version_t *version = dnnl_version();
    ik_text text;
    snprintf(text.text, sizeof text.text, "%d.%d.%d", version->major, version->minor,
             version->patch);
    return text;
}
