set(sum_types f32 f64 u32 u64)
ik_add_kernels(conv/reference TYPES ${sum_types} SCALAR_ONLY)
ik_add_kernels(conv/direct TYPES ${sum_types} VECTOR_ONLY)
ik_add_kernels(conv/depthwise TYPES ${sum_types} VECTOR_ONLY)
