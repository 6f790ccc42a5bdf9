#ifndef ISOKERN_CONV_H
#define ISOKERN_CONV_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
