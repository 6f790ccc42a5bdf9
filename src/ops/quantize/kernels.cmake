ik_add_kernels(quantize/groups TYPES f32 f16 bf16 INTERLEAVED)
