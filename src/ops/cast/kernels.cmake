ik_add_kernels(cast/narrow TYPES ${IK_NARROW_FLOATS})
