ik_add_kernels(normalize/passes TYPES f32 f64)
