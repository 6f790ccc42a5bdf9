ik_add_kernels(indexing/positions TYPES ${IK_INTEGERS})
ik_add_kernels(indexing/move TYPES ${IK_ONE_OF_EACH_SIZE})
ik_add_kernels(indexing/add TYPES bool ${IK_UNSIGNED} f32 f64 ${IK_COMPLEX})
