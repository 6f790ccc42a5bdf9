set(accumulators f32 f64 u32 u64)
ik_add_kernels(conv/reference TYPES ${accumulators} SCALAR_ONLY)
ik_add_kernels(conv/direct TYPES ${accumulators} VECTOR_ONLY)
ik_add_kernels(conv/depthwise TYPES ${accumulators} VECTOR_ONLY)
