#ifndef ISOKERN_SORT_H
#define ISOKERN_SORT_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
