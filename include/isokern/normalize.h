#ifndef ISOKERN_NORMALIZE_H
#define ISOKERN_NORMALIZE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
