#ifndef ISOKERN_RANDOM_H
#define ISOKERN_RANDOM_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
