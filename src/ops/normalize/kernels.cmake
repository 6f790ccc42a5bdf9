ik_add_kernels(normalize/passes TYPES f32 f64 INTERLEAVED)
ik_add_kernels(normalize/gradients TYPES f32 f64 INTERLEAVED VECTOR_ONLY)
ik_add_kernels(normalize/coefficients TYPES f32 f64 INTERLEAVED VECTOR_ONLY)
ik_add_kernels(normalize/softmax_columns TYPES f32 f64 VECTOR_ONLY)
