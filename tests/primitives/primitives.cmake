# The checks of vector/simd.h are compiled once per ISA, like a kernel file.
foreach(isa IN LISTS ISOKERN_VECTOR_ISAS)
    add_library(ik_contract_${isa} OBJECT primitives/per_isa/contract.c)
    ik_target_isa(ik_contract_${isa} ${isa})
    target_link_libraries(ik_contract_${isa} PRIVATE ik_check)
    target_include_directories(ik_contract_${isa} PRIVATE .)
    target_compile_definitions(ik_contract_${isa} PRIVATE ADD_TESTS=add_contract_${isa})
    target_link_libraries(isokern-tests PRIVATE ik_contract_${isa})
endforeach()
