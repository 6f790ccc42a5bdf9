# Compiles each kernel file once per ISA and type.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(ISOKERN_VECTOR_ISAS avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(ISOKERN_VECTOR_ISAS neon)
else()
    message(FATAL_ERROR "isokern supports x86-64 and AArch64, not ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

# gcc's generic tuning splits unaligned 32-byte moves in two.
set(IK_FLAGS_avx2 -mavx2 -mfma -mf16c -mtune=skylake)
set(IK_FLAGS_avx512 -mavx512f -mavx512cd -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c
    -mtune=skylake-avx512 -mprefer-vector-width=512)

# On AArch64 gcc hoists all the loads of a matmul step, and then spills three of its sums.
set(IK_FLAGS_neon $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)

set(IK_UNSIGNED u8 u16 u32 u64)
set(IK_SIGNED i8 i16 i32 i64)
set(IK_INTEGERS ${IK_UNSIGNED} ${IK_SIGNED})
set(IK_NARROW_FLOATS f8e4m3 f8e5m2 f16 bf16)
set(IK_FLOATS ${IK_NARROW_FLOATS} f32 f64)
set(IK_COMPLEX c64 c128)
set(IK_ONE_OF_EACH_SIZE ${IK_UNSIGNED} c128)

# The definitions that src/core/element.h describes.
function(ik_type_definitions result type)
    string(TOUPPER ${type} dtype)
    string(REGEX MATCH "[0-9]+" element_bits "${type}_8")
    set(number ${type})
    if(type IN_LIST IK_NARROW_FLOATS OR type STREQUAL c64)
        set(number f32)
    elseif(type STREQUAL c128)
        set(number f64)
    elseif(type STREQUAL bool)
        set(number u8)
    endif()
    string(REGEX MATCH "[0-9]+" number_bits ${number})
    string(REPLACE bool boolean token ${type}) # bool is a macro in C
    set(definitions ELEMENT=${token} DTYPE=IK_${dtype} NUMBER=${number}
        ELEMENT_BITS=${element_bits} NUMBER_BITS=${number_bits})
    set(FLOAT ${IK_FLOATS})
    set(NARROW ${IK_NARROW_FLOATS})
    set(SIGNED ${IK_SIGNED})
    set(COMPLEX ${IK_COMPLEX})
    set(BOOL bool)
    foreach(kind FLOAT NARROW SIGNED COMPLEX BOOL)
        if(type IN_LIST ${kind})
            list(APPEND definitions IS_${kind}=1)
        else()
            list(APPEND definitions IS_${kind}=0)
        endif()
    endforeach()
    set(${result} ${definitions} PARENT_SCOPE)
endfunction()

# Gives a target an ISA's flags and headers.
function(ik_target_isa target isa)
    target_link_libraries(${target} PRIVATE ik_private ik_sleef)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/${isa})
    target_compile_options(${target} PRIVATE ${IK_FLAGS_${isa}})
endfunction()

# Parsing the intrinsics takes longer than compiling most kernel files, so it is done once per ISA.
function(ik_share_intrinsics target isa)
    if(NOT TARGET ik_${isa}_intrinsics)
        file(CONFIGURE OUTPUT intrinsics.c CONTENT "typedef int nothing;\n")
        add_library(ik_${isa}_intrinsics OBJECT ${CMAKE_CURRENT_BINARY_DIR}/intrinsics.c)
        ik_target_isa(ik_${isa}_intrinsics ${isa})
        target_precompile_headers(ik_${isa}_intrinsics PRIVATE ${isa}/isa.h)
    endif()
    target_precompile_headers(${target} REUSE_FROM ik_${isa}_intrinsics)
endfunction()

# Names a file's installer, and has the table of `table_isa` call the one compiled for `isa`.
function(ik_list_unit source table_isa isa type)
    string(MAKE_C_IDENTIFIER ik_install_${source} installer)
    string(TOUPPER ${table_isa} upper_isa)
    string(REGEX REPLACE "^[a-z]+/([a-z]+)/.*" "\\1" family ${source})
    set_source_files_properties(${source}.c PROPERTIES
        COMPILE_DEFINITIONS "INSTALLER=${installer};FAMILY_KERNELS=ik_${family}_kernels")
    set_property(GLOBAL APPEND_STRING PROPERTY IK_UNITS_${table_isa}
        "UNIT(IK_ISA_${upper_isa}, ${family}, ${installer}_${isa}_${type})\n")
endfunction()

# One object library holds all the files of one ISA and type.
function(ik_compile_kernels source isa type)
    set(target ik_${isa}_${type})
    if(NOT TARGET ${target})
        add_library(${target} OBJECT)
        ik_target_isa(${target} ${isa})
        if(NOT isa STREQUAL scalar)
            ik_share_intrinsics(${target} ${isa})
        endif()
        target_compile_definitions(${target} PRIVATE VARIANT=_${isa}_${type})
        if(NOT type STREQUAL any)
            ik_type_definitions(definitions ${type})
            target_compile_definitions(${target} PRIVATE ${definitions})
        endif()
        set_property(GLOBAL APPEND PROPERTY IK_KERNEL_OBJECTS $<TARGET_OBJECTS:${target}>)
    endif()
    target_sources(${target} PRIVATE ${source}.c)

    ik_list_unit(${source} ${isa} ${isa} ${type})
endfunction()

# ik_add_kernels(<family/file> [TYPES <type>...] [SCALAR_ONLY | VECTOR_ONLY] [INTERLEAVED]
#                [AVX2_FOR <type>...])
# Adds scalar/<family/file>.c and vector/<family/file>.c. Without TYPES they are compiled untyped.
# INTERLEAVED is for long formulas: it maps four vectors at a time, and has gcc overlap them.
# AVX2_FOR names the types for which the AVX-512 table takes the AVX2 kernels, as they are faster.
function(ik_add_kernels file)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SCALAR_ONLY;VECTOR_ONLY;INTERLEAVED" "" "TYPES;AVX2_FOR")
    if(arg_INTERLEAVED)
        set_source_files_properties(vector/${file}.c PROPERTIES COMPILE_OPTIONS
            "-DBATCH=4;$<$<C_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
    endif()
    if(NOT arg_TYPES)
        set(arg_TYPES any)
    endif()
    foreach(type IN LISTS arg_TYPES)
        if(NOT arg_VECTOR_ONLY)
            ik_compile_kernels(scalar/${file} scalar ${type})
        endif()
        if(NOT arg_SCALAR_ONLY)
            foreach(isa IN LISTS ISOKERN_VECTOR_ISAS)
                if(isa STREQUAL avx512 AND type IN_LIST arg_AVX2_FOR)
                    ik_list_unit(vector/${file} avx512 avx2 ${type})
                else()
                    ik_compile_kernels(vector/${file} ${isa} ${type})
                endif()
            endforeach()
        endif()
    endforeach()
endfunction()

# The list of installers that src/dispatch/tables.c includes.
function(ik_write_kernel_units path)
    foreach(isa scalar ${ISOKERN_VECTOR_ISAS})
        get_property(units GLOBAL PROPERTY IK_UNITS_${isa})
        string(APPEND content "${units}")
    endforeach()
    file(CONFIGURE OUTPUT ${path} CONTENT "${content}")
endfunction()
