# Whole programs. Each test passes if the output matches a regular expression.
add_executable(default-context programs/default_context.c)
target_link_libraries(default-context PRIVATE isokern)

# ik_expect_output(<name> <pattern> <target> [ARGS <argument>...] [ENV <name=value>...])
function(ik_expect_output name pattern target)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "ARGS;ENV")
    add_test(NAME ${name} COMMAND ${target} ${arg_ARGS})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}"
        ENVIRONMENT "${arg_ENV}")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(foreign avx2)
else()
    set(foreign neon)
endif()

ik_expect_output(environment/foreign_isa
    "^unsupported, out is -7. ik_unary: ISOKERN_ISA: ${foreign} cannot run here"
    default-context ENV ISOKERN_ISA=${foreign})
foreach(setting ISA=sse THREADS=0 THREADS=2x THREADS=99999999999999999999 REPRODUCIBLE=2 VERBOSE=x)
    string(REPLACE "=" ": \"" message ${setting})
    ik_expect_output(environment/${setting}
        "^invalid argument, out is -7. ik_unary: ISOKERN_${message}\" is not"
        default-context ENV ISOKERN_${setting})
endforeach()
ik_expect_output(environment/empty "^ok, out is 1\\." default-context ENV ISOKERN_ISA= ISOKERN_THREADS=)
ik_expect_output(environment/as_typed "chosen ISA: +scalar\n.*fixed-order" isokern-command ARGS info
    ENV "ISOKERN_ISA= Scalar " "ISOKERN_THREADS= 3 " "ISOKERN_REPRODUCIBLE=TRUE")

ik_expect_output(command/version "^isokern ${PROJECT_VERSION}\n$" isokern-command ARGS --version)
ik_expect_output(command/help "^usage: isokern" isokern-command ARGS verify --help)
ik_expect_output(command/unknown_option "unknown option --sed" isokern-command ARGS verify --sed)
ik_expect_output(command/bad_seconds "above 0, not \"-1\"" isokern-command ARGS verify --seconds -1)
ik_expect_output(command/bad_seed "whole number" isokern-command ARGS verify --seed 1.5)
ik_expect_output(command/bad_op "no op or family matches" isokern-command ARGS verify --op nothing)
ik_expect_output(command/bad_isa "${foreign} cannot run" isokern-command ARGS verify --isa ${foreign})
ik_expect_output(command/bad_replay "is not a case" isokern-command ARGS verify --replay add:f32)
ik_expect_output(command/replay "scalar +1  ok" isokern-command
    ARGS verify --replay add:f32:scalar:1:100:2:7:3:4:9:1)
ik_expect_output(command/verify_json "^{\"ok\": true, \"seed\": 1, \"cases\": 50, " isokern-command
    ARGS verify --json --seed 1 --cases 50 --op " ADD " --isa Scalar)
ik_expect_output(command/digest "^numerics version [0-9]+\n[0-9a-f]+ elementwise\n.* quantize\n$"
    isokern-command ARGS digest)
ik_expect_output(environment/verbose "ik_conv2d: out .*, weight .* engine fixed-order, kernel reference"
    isokern-command ARGS verify --seed 1 --cases 1 --op conv2d ENV ISOKERN_VERBOSE=1)
add_test(NAME command/full_disk COMMAND sh -c "\"$@\" digest >/dev/full; test $? = 2" sh
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:isokern-command>)
ik_expect_output(command/verify_default "default +40  ok" isokern-command
    ARGS verify --seed 1 --cases 40 --op matmul)
add_test(NAME command/verify COMMAND isokern-command verify --seed 1 --cases 5000)

add_test(NAME command/support_table_is_current COMMAND sh -c
    "\"$@\" info --kernels | diff '${PROJECT_SOURCE_DIR}/docs/support.md' -" sh
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:isokern-command>)
