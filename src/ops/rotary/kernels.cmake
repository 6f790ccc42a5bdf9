ik_add_kernels(rotary/rotate TYPES f16 bf16 f32 f64)
