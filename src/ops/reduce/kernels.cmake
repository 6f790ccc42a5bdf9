ik_add_kernels(reduce/float_sum TYPES f16 bf16 f32 f64)
ik_add_kernels(reduce/float_sum TYPES ${IK_COMPLEX} SCALAR_ONLY) # f32 and f64 serve them in vectors
ik_add_kernels(reduce/integer_sum TYPES ${IK_INTEGERS})
ik_add_kernels(reduce/product TYPES u64 f32 f64 c128)
ik_add_kernels(reduce/logsumexp TYPES f32 f64)

# A vector file that is compiled for a signed type serves the unsigned one too.
ik_add_kernels(reduce/extreme TYPES ${IK_SIGNED} f16 bf16 f32 f64)
ik_add_kernels(reduce/extreme TYPES ${IK_UNSIGNED} SCALAR_ONLY)
ik_add_kernels(reduce/search TYPES ${IK_SIGNED} f16 bf16 f32 f64 VECTOR_ONLY)
ik_add_kernels(reduce/scan TYPES ${IK_SIGNED} f32 f64 c128)
ik_add_kernels(reduce/scan TYPES ${IK_UNSIGNED} SCALAR_ONLY)
ik_add_kernels(reduce/cumsum_rows TYPES u32 u64 f32 f64 VECTOR_ONLY)
