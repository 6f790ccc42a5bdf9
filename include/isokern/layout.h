#ifndef ISOKERN_LAYOUT_H
#define ISOKERN_LAYOUT_H

#include <isokern/context.h>
#include <isokern/tensor.h>

#endif
