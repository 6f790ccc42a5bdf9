ik_add_kernels(pool/windows TYPES ${IK_INTEGERS} ${IK_FLOATS})
ik_add_kernels(pool/nearest)
