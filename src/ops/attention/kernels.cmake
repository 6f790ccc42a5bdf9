ik_add_kernels(attention/reference TYPES f32 f64 SCALAR_ONLY)
ik_add_kernels(attention/softmax TYPES f32 f64 VECTOR_ONLY INTERLEAVED)
