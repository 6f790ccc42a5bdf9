#ifndef ISOKERN_REDUCE_H
#define ISOKERN_REDUCE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
