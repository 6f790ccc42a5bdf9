ik_add_kernels(pool/windows TYPES ${IK_INTEGERS} ${IK_FLOATS})
ik_add_kernels(pool/unpool TYPES f32 f64 SCALAR_ONLY)
ik_add_kernels(pool/nearest)
