ik_add_kernels(sort/keys TYPES bool ${IK_INTEGERS} ${IK_FLOATS})
ik_add_kernels(sort/order TYPES i32 i64)
