ik_add_kernels(elementwise/arithmetic TYPES f32 bf16)
ik_add_kernels(elementwise/transcendental TYPES f32)
