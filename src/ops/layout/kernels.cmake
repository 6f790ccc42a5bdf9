ik_add_kernels(layout/copy TYPES ${IK_ONE_OF_EACH_SIZE})
ik_add_kernels(layout/non_temporal VECTOR_ONLY)
