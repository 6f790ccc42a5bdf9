ik_add_kernels(normalize/passes TYPES f32 f64 INTERLEAVED)
ik_add_kernels(normalize/softmax_columns TYPES f32 f64 VECTOR_ONLY)
