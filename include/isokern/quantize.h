#ifndef ISOKERN_QUANTIZE_H
#define ISOKERN_QUANTIZE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
