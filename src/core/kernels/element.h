/* The type for which a kernel file is being compiled. ik_add_kernels, in CMake, defines:
 *
 *     ELEMENT       f32, bf16, i8, c64, boolean, ...     DTYPE         its ik_dtype
 *     NUMBER        the type that it computes in: f32 for narrow floats, a part for complex
 *     ELEMENT_BITS  the width of ELEMENT                    NUMBER_BITS   the width of NUMBER
 *     IS_FLOAT, IS_NARROW, IS_SIGNED (integers alone), IS_COMPLEX, IS_BOOL: 0 or 1 */
#ifndef IK_CORE_KERNELS_ELEMENT_H
#define IK_CORE_KERNELS_ELEMENT_H

#include "core/dtype.h"

typedef IK_JOIN(ik_, ELEMENT) element;
typedef IK_JOIN(ik_, NUMBER) number;

#endif
