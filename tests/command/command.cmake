# Whole programs: their exit status, and what they print.
add_executable(default-context programs/default_context.c)
target_link_libraries(default-context PRIVATE isokern)

add_executable(isokern-faulty programs/faulty_kernels.c)
target_link_libraries(isokern-faulty PRIVATE ik_command)

# ik_expect(<name> <status> <pattern> <target> [ARGS <argument>...] [ENV <name=value>...])
function(ik_expect name status pattern target)
    cmake_parse_arguments(PARSE_ARGV 4 arg "" "" "ARGS;ENV")
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command/expect ${status} "${pattern}"
        ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${target}> ${arg_ARGS})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${arg_ENV}")
endfunction()

# ik_expect_command(<name> <status> <pattern> <argument>...)
function(ik_expect_command name status pattern)
    ik_expect(command/${name} ${status} "${pattern}" isokern-command ARGS ${ARGN})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(foreign avx2)
else()
    set(foreign neon)
endif()

ik_expect(environment/foreign_isa 1
    "^unsupported, out is -7. ik_unary: ISOKERN_ISA: ${foreign} cannot run here"
    default-context ENV ISOKERN_ISA=${foreign})
foreach(setting ISA=sse THREADS=0 THREADS=2x THREADS=99999999999999999999 REPRODUCIBLE=2 VERBOSE=x)
    string(REPLACE "=" ": \"" message ${setting})
    ik_expect(environment/${setting} 1
        "^invalid argument, out is -7. ik_unary: ISOKERN_${message}\" is not"
        default-context ENV ISOKERN_${setting})
endforeach()
ik_expect(environment/empty 0 "^ok, out is 1\\." default-context ENV ISOKERN_ISA= ISOKERN_THREADS=)
ik_expect(environment/as_typed 0 "chosen ISA: +scalar\n.*fixed-order" isokern-command ARGS info
    ENV "ISOKERN_ISA= Scalar " "ISOKERN_THREADS= 3 " "ISOKERN_REPRODUCIBLE=TRUE")
ik_expect(environment/verbose 0 "ik_conv2d: out .*, weight .* engine fixed-order, kernel reference"
    isokern-command ARGS verify --seed 1 --cases 1 --op conv2d ENV ISOKERN_VERBOSE=1)

ik_expect_command(version 0 "^isokern ${PROJECT_VERSION}$" --version)
ik_expect_command(help 0 "^usage: isokern" verify --help)
ik_expect_command(no_arguments 2 "^usage: isokern")
ik_expect_command(unknown_command 2 "unknown command \"verfy\"" verfy)
ik_expect_command(unknown_option 2 "unknown option --sed" verify --sed)
ik_expect_command(bad_seconds 2 "above 0, not \"-1\"" verify --seconds -1)
ik_expect_command(bad_seed 2 "whole number" verify --seed 1.5)
ik_expect_command(bad_op 2 "no op or family matches" verify --op nothing)
ik_expect_command(bad_isa 2 "${foreign} cannot run" verify --isa ${foreign})
ik_expect_command(bad_replay 2 "is not a case" verify --replay add:f32)
ik_expect_command(replay 0 "scalar +1  ok" verify --replay add:f32:scalar:1:100:2:7:3:4:9:1)
ik_expect_command(verify 0 "scalar +5000  ok" verify --seed 1 --cases 5000)
ik_expect_command(verify_default 0 "default +40  ok" verify --seed 1 --cases 40 --op matmul)
ik_expect_command(verify_json 0 "^\\{\"ok\": true, \"seed\": 1, \"cases\": 50, "
    verify --json --seed 1 --cases 50 --op " ADD " --isa Scalar)
ik_expect_command(digest 0
    "^numerics version [0-9]+\n[0-9a-f]+ elementwise +pass\n.*\npass: [0-9]+ of [0-9]+ digests" digest)
ik_expect_command(digest_bad_isa 2 "^isokern: --isa: \"sse\" is not" digest --isa sse)
ik_expect_command(digest_foreign_isa 2 "${foreign} cannot run" digest --isa ${foreign})

set(command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:isokern-command>)
add_test(NAME command/full_disk COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command/expect 2
    "cannot write the output" sh -c "\"$@\" info >/dev/full" sh ${command})
add_test(NAME command/support_table_is_current COMMAND bash -o pipefail -c
    "\"$@\" info --kernels | diff '${PROJECT_SOURCE_DIR}/docs/support.md' -" bash ${command})
add_test(NAME command/info_json COMMAND bash -o pipefail -c [[
    ISOKERN_ISA=scalar ISOKERN_THREADS=3 "$@" info --json | jq --exit-status '.level == "scalar" and
        .threads == 3 and .isas[0] == "scalar" and .isas - .levels == [] and .reproducible_products' &&
    "$@" info --kernels --json | jq --exit-status '.elementwise.add.f32 == "V" and
        .elementwise.exp.i32 == null and .matmul.matmul.f64 == "V"']] bash ${command})

foreach(scenario report shrinker replay json crash digest others_pass)
    add_test(NAME command/faulty/${scenario}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command/finds_faults ${scenario}
        $<TARGET_FILE:isokern-faulty> $<TARGET_FILE:isokern-command>
        ${CMAKE_CROSSCOMPILING_EMULATOR})
    set_tests_properties(command/faulty/${scenario} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(ISOKERN_BENCHMARKS)
    function(ik_expect_bench name status pattern)
        ik_expect(bench/${name} ${status} "${pattern}" isokern-bench ARGS ${ARGN})
    endfunction()

    ik_expect_bench(table 0
        "^op +dtype +size +scalar .*unit +limited by +limit +best/limit\nadd +f32 +1024 .* GB/s +memcpy "
        --seconds 0.001 " ^ADD/f32/.*/1024/ ")
    ik_expect_bench(product 0 "matmul +f64 +3x256x5 +[0-9.]+ +GFLOP/s.*4bit_packed.*Q6_K_3x256x5"
        --seconds 0.001 -m 3 --n=5 -k " 256" --isa " Scalar ")
    ik_expect_bench(google 0 "\"name\": \"add/f32/scalar/1024/real_time\".*bytes_per_second"
        --benchmark_format=json --benchmark_min_time=0.001 --benchmark_filter=^add/f32/scalar/1024/)
    ik_expect_bench(no_k 2 "-k is missing" -m 3 -n 5)
    ik_expect_bench(bad_extent 2 "-m needs a whole number" -m 0 -n 5 -k 7)
    ik_expect_bench(huge_product 2 "GB of memory" -m 2000000000 -n 2000000000 -k 7)
    ik_expect_bench(bad_filter 2 "is not a regular expression" "(add")
    ik_expect_bench(no_match 2 "no benchmark matches \"nothing\"" nothing)
    ik_expect_bench(unknown_option 2 "unknown option --benchmark_fliter" --benchmark_fliter=add)
endif()

# The test program's own settings.
foreach(setting ISA=avx3 ISA=${foreign} OPS=matmull PERCENT=0 PERCENT=10% RECORD=maybe)
    string(REGEX REPLACE "=" ": .*" message ${setting})
    ik_expect(settings/${setting} 2 "^isokern-tests: ISOKERN_TEST_${message}" isokern-tests
        ARGS core/arguments ENV ISOKERN_TEST_${setting})
endforeach()
ik_expect(settings/unknown_suite 2 "no suite matches \"core/argument\"" isokern-tests
    ARGS core/contexts core/argument)
ik_expect(settings/as_typed 0 "Levels: scalar\n.*exp f32.*exp f64" isokern-tests
    ARGS elementwise/accuracy
    ENV "ISOKERN_TEST_ISA= Scalar " "ISOKERN_TEST_OPS= EXP " "ISOKERN_TEST_PERCENT= 1 ")
ik_expect(settings/nothing_to_run 77 "Checks: 0" isokern-tests ARGS primitives/simd
    ENV ISOKERN_TEST_ISA=scalar)
