ik_add_kernels(pool/windows TYPES ${IK_INTEGERS} ${IK_FLOATS})
ik_add_kernels(pool/unpool TYPES ${IK_FLOATS} SCALAR_ONLY)
ik_add_kernels(pool/nearest)
