// isokern-bench: workloads on every ISA level that this CPU has, through Google Benchmark.
#include "bench.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <regex>
#include <string_view>

extern "C" {
#include "command_line.h"
}

const char program[] = "isokern-bench";
const char usage[] =
    "usage: isokern-bench [OPTION]... [FILTER]\n"
    "\n"
    "Prints each ISA level's speed, beside this machine's limit. FILTER is a regular expression "
    "on\n"
    "OP/DTYPE/LEVEL/SIZE/, such as '^exp/f32/'. Without one, it times a few ops of each kind.\n"
    "\n"
    "  -m N -n N -k N   time products of m x k by k x n, in each dtype and form of weights\n"
    "  --isa NAME       only this ISA's levels\n"
    "  --seconds N      of timing for each figure (default: 0.05)\n"
    "  --list           print the names, and time nothing\n"
    "  --benchmark_*    Google Benchmark's flags. They give its report, such as JSON, in place of\n"
    "                   the table, and of every benchmark unless there is a filter\n"
    "  -h, --help, --version\n"
    "\n"
    "It runs on one thread, unless ISOKERN_THREADS is set. The exit status is 2 after a failure.\n";

namespace bench {
namespace {

constexpr const char *everyday =
    "^(add|exp|tanh|gelu|where|sum|argmax|cumsum|random_normal)/f32/[^/]+/65536/|"
    "^add/(bf16/[^/]+/65536|f32/[^/]+/16777216)/|^cast_to_bf16/f32/[^/]+/65536/|"
    "^(softmax|layer_norm)/f32/[^/]+/512x768/|^sort/f32/[^/]+/4096x100/|"
    "^matmul/(f32|f64|bf16|i8)/[^/]+/256x256x256/|^linear/f32/[^/]+/1x768x3072_packed/|"
    "^ggml_matmul/f32/[^/]+/Q4_0_8x2048x1024_packed/|^transpose/f32/[^/]+/256x256/|"
    "^conv2d/f32/[^/]+/resnet18_shortcut_64x56_nhwc/|^attention/f32/[^/]+/12x12_heads_128x128x32/";

struct Settings {
    Extents product{};
    ik_isa isa = IK_ISA_AUTO;
    double seconds = 0;
    bool list = false;
    const char *filter = nullptr;
};

int64_t parse_extent(const char *option, char *text) {
    const uint64_t extent = parse_count(option, trim(text), 1);
    if (extent > INT32_MAX) // which BLAS counts in
        refuse("%s is %s, but may be at most %d", option, trim(text), INT32_MAX);
    return static_cast<int64_t>(extent);
}

void check_product(const Extents &s) {
    if (!s.m || !s.n || !s.k)
        refuse("a product needs -m, -n and -k, but -%c is missing", !s.m ? 'm' : !s.n ? 'n' : 'k');
    // The widest dtype, and the doubles from which an operand is drawn.
    const auto m = static_cast<double>(s.m), n = static_cast<double>(s.n);
    const double bytes = 2 * sizeof(double) * (static_cast<double>(s.k) * (m + n) + m * n);
    if (bytes > 0x1p42 || ik_memory_would_fit(static_cast<uint64_t>(bytes)) == IK_FIT_WONT_FIT)
        refuse("a product of %s needs up to %.0f GB of memory", text({s.m, s.k, s.n}).c_str(),
               bytes / 1e9);
}

Settings parse_arguments(std::vector<char *> arguments) {
    static const option options[] = {{"help", no_argument, nullptr, 'h'},
                                     {"version", no_argument, nullptr, 'v'},
                                     {"m", required_argument, nullptr, 'm'},
                                     {"n", required_argument, nullptr, 'n'},
                                     {"k", required_argument, nullptr, 'k'},
                                     {"isa", required_argument, nullptr, 'i'},
                                     {"seconds", required_argument, nullptr, 't'},
                                     {"list", no_argument, nullptr, 'l'},
                                     {}};
    const auto count = static_cast<int>(arguments.size());
    Settings s;
    while (const int letter = next_option_of(count, arguments.data(), ":hm:n:k:", options, 1)) {
        switch (letter) {
        case 'm': s.product.m = parse_extent("-m", optarg); break;
        case 'n': s.product.n = parse_extent("-n", optarg); break;
        case 'k': s.product.k = parse_extent("-k", optarg); break;
        case 'i': s.isa = parse_isa(optarg); break;
        case 't': s.seconds = parse_seconds(trim(optarg)); break;
        case 'l': s.list = true; break;
        default: std::printf("%s %s\n", program, ik_version()); std::exit(EXIT_SUCCESS);
        }
    }
    if (optind < count && *trim(arguments[optind]))
        s.filter = trim(arguments[optind]);
    if (s.product.m || s.product.n || s.product.k)
        check_product(s.product);
    return s;
}

void add_workload(Benchmarks &list, const Workload &workload, const Settings &s) {
    constexpr int64_t most_scalar_flops = 100'000'000; // the reference would take seconds on more
    const bool skips_scalar =
        workload.flops > most_scalar_flops && ik_best_level(s.isa) != IK_LEVEL_SCALAR;
    IK_FOR_EACH_LEVEL(level)
        if (level != IK_LEVEL_SCALAR || !skips_scalar)
            list.push_back(of_workload(workload, ik_level_name(level), level));
    if (workload.name.op == "matmul" || workload.name.op.starts_with("conv"))
        list.push_back(of_workload(workload, "fastest", IK_NO_LEVEL, IK_ENGINE_FASTEST));
    add_baselines(list, workload);
}

Benchmarks candidates(const Settings &s, bool with_limits) {
    Benchmarks list;
    for (const Workload &workload : s.product.m ? products_of(s.product) : workloads())
        add_workload(list, workload, s);
    if (!s.product.m)
        add_catalogue(list);
    if (with_limits) {
        for (int64_t bytes = least_copy; bytes <= most_copy; bytes *= 2)
            list.push_back(copy_limit(bytes));
        std::ranges::copy(fma_limits(), std::back_inserter(list));
    }
    return list;
}

Benchmarks choose(const Settings &s, bool for_google) try {
    Benchmarks list = candidates(s, for_google);
    const char *filter = s.filter ? s.filter : for_google || s.list || s.product.m ? "" : everyday;
    const std::regex pattern(filter, std::regex::icase | std::regex::nosubs);
    std::erase_if(list, [&](const Benchmark &b) {
        return (s.isa != IK_ISA_AUTO && ik_levels[b.level].isa != s.isa) ||
               !std::regex_search(b.path() + "/", pattern);
    });
    if (list.empty())
        refuse("no benchmark matches \"%s\"; --list names them", filter);
    return list;
} catch (const std::regex_error &error) {
    refuse("\"%s\" is not a regular expression: %s", s.filter, error.what());
}

bool run_google(const Benchmarks &list, double seconds) {
    benchmark::AddCustomContext("isokern_threads", std::to_string(threads()));
    std::string levels;
    IK_FOR_EACH_LEVEL(level)
        levels += (levels.empty() ? "" : " ") + std::string(ik_level_name(level));
    benchmark::AddCustomContext("isokern_levels", levels);
    for (const Benchmark &b : list) {
        auto *enrolled = enrol(b);
        if (seconds > 0)
            enrolled->MinTime(seconds);
    }
    return benchmark::RunSpecifiedBenchmarks() > 0;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
    using namespace bench;
    std::atexit(check_output);
    std::vector<char *> ours{argv[0]}, googles{argv[0]};
    for (int i = 1; i < argc; i++) {
        const std::string_view flag = argv[i];
        (flag.starts_with("--benchmark_") || flag.starts_with("--v=") ? googles : ours)
            .push_back(argv[i]);
    }
    const Settings s = parse_arguments(ours);
    default_options();
    auto left = static_cast<int>(googles.size());
    const bool for_google = left > 1;
    benchmark::Initialize(&left, googles.data());
    if (left > 1)
        refuse("unknown option %s; try --help", googles[1]);

    const Benchmarks list = choose(s, for_google);
    bool passed = true;
    if (s.list)
        for (const Benchmark &b : list)
            std::puts(b.path().c_str());
    else if (for_google)
        passed = run_google(list, s.seconds);
    else
        passed = print_table(list, s.seconds > 0 ? s.seconds : 0.05);
    benchmark::Shutdown();
    return passed ? EXIT_SUCCESS : EXIT_TROUBLE;
} catch (const std::exception &error) {
    refuse("%s", error.what());
}
