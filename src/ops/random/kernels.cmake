ik_add_kernels(random/threefry)
ik_add_kernels(random/distributions TYPES f32 f64)
ik_add_kernels(random/weights TYPES f32 f64)
