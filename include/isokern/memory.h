#ifndef ISOKERN_MEMORY_H
#define ISOKERN_MEMORY_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
