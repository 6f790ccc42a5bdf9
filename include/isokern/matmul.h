#ifndef ISOKERN_MATMUL_H
#define ISOKERN_MATMUL_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
