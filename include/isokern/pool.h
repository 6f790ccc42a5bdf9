#ifndef ISOKERN_POOL_H
#define ISOKERN_POOL_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
