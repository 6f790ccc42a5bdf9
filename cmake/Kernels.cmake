# Compiles each kernel file once per ISA level and type.

# ik_add_level(<name> [EXTENDS <level>] FLAGS <flag>...), for a row of src/dispatch/levels.c.
# An extension has its parent's flags and folder of primitives, and only the files that name it.
macro(ik_add_level level)
    cmake_parse_arguments(arg "" "EXTENDS" "FLAGS" ${ARGN})
    list(APPEND ISOKERN_LEVELS ${level})
    set(IK_FLAGS_${level} ${IK_FLAGS_${arg_EXTENDS}} ${arg_FLAGS})
    if(arg_EXTENDS)
        set(IK_FOLDER_${level} ${IK_FOLDER_${arg_EXTENDS}})
    else()
        set(IK_FOLDER_${level} ${level})
        list(APPEND ISOKERN_VECTOR_ISAS ${level})
    endif()
endmacro()

set(ISOKERN_LEVELS scalar)
set(IK_FOLDER_scalar scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # gcc's generic tuning splits unaligned 32-byte moves in two.
    ik_add_level(avx2 FLAGS -mavx2 -mfma -mf16c -mtune=skylake)
    ik_add_level(avx2_vnni EXTENDS avx2 FLAGS -mavxvnni)
    ik_add_level(avx512 FLAGS -mavx512f -mavx512cd -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c
        -mtune=skylake-avx512 -mprefer-vector-width=512)
    ik_add_level(avx512_vnni EXTENDS avx512 FLAGS -mavx512vnni)
    ik_add_level(avx512_bf16 EXTENDS avx512_vnni FLAGS -mavx512bf16)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    # gcc would hoist all the loads of a matmul step, and then spill three of its accumulators.
    ik_add_level(neon FLAGS $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)
    ik_add_level(neon_dotprod EXTENDS neon FLAGS -march=armv8.2-a+dotprod)
else()
    message(FATAL_ERROR "isokern supports x86-64 and AArch64, not ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

set(IK_UNSIGNED u8 u16 u32 u64)
set(IK_SIGNED i8 i16 i32 i64)
set(IK_INTEGERS ${IK_UNSIGNED} ${IK_SIGNED})
set(IK_NARROW_FLOATS f8e4m3 f8e5m2 f16 bf16)
set(IK_FLOATS ${IK_NARROW_FLOATS} f32 f64)
set(IK_COMPLEX c64 c128)
set(IK_ONE_OF_EACH_SIZE ${IK_UNSIGNED} c128)

# The definitions that src/core/kernels/element.h describes.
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

# Gives a target a level's flags and headers.
function(ik_target_isa target level)
    target_link_libraries(${target} PRIVATE ik_private ik_sleef)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/${IK_FOLDER_${level}})
    target_compile_options(${target} PRIVATE ${IK_FLAGS_${level}})
endfunction()

# Parsing the intrinsics takes longer than compiling most kernel files, so it is done once per level.
function(ik_share_intrinsics target level)
    if(NOT TARGET ik_${level}_intrinsics)
        file(CONFIGURE OUTPUT intrinsics.c CONTENT "typedef int nothing;\n")
        add_library(ik_${level}_intrinsics OBJECT ${CMAKE_CURRENT_BINARY_DIR}/intrinsics.c)
        ik_target_isa(ik_${level}_intrinsics ${level})
        # Not by its path, which would keep a compiler cache from serving other checkouts.
        target_precompile_headers(ik_${level}_intrinsics PRIVATE <isa.h>)
    endif()
    target_precompile_headers(${target} REUSE_FROM ik_${level}_intrinsics)
endfunction()

# Names a file's installer, and has the level's table call it.
function(ik_list_unit source level type)
    string(MAKE_C_IDENTIFIER ik_install_${source} installer)
    string(TOUPPER ${level} upper_level)
    string(REGEX REPLACE "^[a-z]+/([a-z]+)/.*" "\\1" family ${source})
    set_source_files_properties(${source}.c PROPERTIES
        COMPILE_DEFINITIONS "INSTALLER=${installer};FAMILY_KERNELS=ik_${family}_kernels")
    set_property(GLOBAL APPEND_STRING PROPERTY IK_UNITS_${level}
        "UNIT(IK_LEVEL_${upper_level}, ${family}, ${installer}_${level}_${type})\n")
endfunction()

# One object library holds all the files of one level and type.
function(ik_compile_kernels source level type)
    set(target ik_${level}_${type})
    if(NOT TARGET ${target})
        add_library(${target} OBJECT)
        ik_target_isa(${target} ${level})
        if(NOT level STREQUAL scalar)
            ik_share_intrinsics(${target} ${level})
        endif()
        target_compile_definitions(${target} PRIVATE VARIANT=_${level}_${type})
        if(NOT type STREQUAL any)
            ik_type_definitions(definitions ${type})
            target_compile_definitions(${target} PRIVATE ${definitions})
        endif()
        set_property(GLOBAL APPEND PROPERTY IK_KERNEL_OBJECTS $<TARGET_OBJECTS:${target}>)
    endif()
    target_sources(${target} PRIVATE ${source}.c)

    ik_list_unit(${source} ${level} ${type})
endfunction()

# ik_add_kernels(<family/file> [TYPES <type>...] [INTERLEAVED]
#                [SCALAR_ONLY | VECTOR_ONLY | LEVELS <level>...])
# Adds scalar/<family/file>.c and vector/<family/file>.c. Without TYPES they are compiled untyped.
# INTERLEAVED is for long formulas: it maps four vectors at a time, and has gcc overlap them.
# LEVELS names the only levels to compile for. Any other level takes its parent's kernels.
function(ik_add_kernels file)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SCALAR_ONLY;VECTOR_ONLY;INTERLEAVED" "" "TYPES;LEVELS")
    if(arg_INTERLEAVED)
        set_source_files_properties(vector/${file}.c PROPERTIES COMPILE_OPTIONS
            "-DBATCH=4;$<$<C_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
    endif()
    if(NOT arg_TYPES)
        set(arg_TYPES any)
    endif()
    if(NOT arg_LEVELS AND NOT arg_SCALAR_ONLY)
        list(APPEND arg_LEVELS ${ISOKERN_VECTOR_ISAS})
        if(NOT arg_VECTOR_ONLY)
            list(APPEND arg_LEVELS scalar)
        endif()
    elseif(arg_SCALAR_ONLY)
        set(arg_LEVELS scalar)
    endif()
    foreach(type IN LISTS arg_TYPES)
        foreach(level IN LISTS arg_LEVELS)
            if(level STREQUAL scalar)
                ik_compile_kernels(scalar/${file} scalar ${type})
            elseif(level IN_LIST ISOKERN_LEVELS)
                ik_compile_kernels(vector/${file} ${level} ${type})
            endif()
        endforeach()
    endforeach()
endfunction()

# The list of installers that src/dispatch/levels.c includes.
function(ik_write_kernel_units path)
    foreach(level IN LISTS ISOKERN_LEVELS)
        get_property(units GLOBAL PROPERTY IK_UNITS_${level})
        string(APPEND content "${units}")
    endforeach()
    file(CONFIGURE OUTPUT ${path} CONTENT "${content}")
endfunction()
