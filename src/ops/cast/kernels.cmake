ik_add_kernels(cast/narrow TYPES ${IK_NARROW_FLOATS})
ik_add_kernels(cast/integer TYPES ${IK_INTEGERS})
ik_add_kernels(cast/codes TYPES ${IK_UNSIGNED})
ik_add_kernels(cast/wide)
