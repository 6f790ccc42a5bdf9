#ifndef ISOKERN_INDEXING_H
#define ISOKERN_INDEXING_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
