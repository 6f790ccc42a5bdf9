// The compact table: a line for each op, dtype and size, and a column for each ISA level.
#include "bench.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <set>
#include <span>

namespace bench {
namespace {

// Rates are in billions a second. A benchmark that failed has none.
struct Speed {
    double bytes = 0, flops = 0, bytes_per_call = 0;

    double rate() const { return flops > 0 ? flops : bytes; }
};

class Stopwatch : benchmark::BenchmarkReporter {
  public:
    explicit Stopwatch(double seconds) : seconds_(seconds) {}

    Speed time(const Benchmark &b) {
        speed_ = {};
        enrol(b)->MinTime(seconds_);
        benchmark::RunSpecifiedBenchmarks(this, "all");
        benchmark::ClearRegisteredBenchmarks();
        return speed_;
    }

  private:
    bool ReportContext(const Context & /*machine*/) override { return true; }

    void ReportRuns(const std::vector<Run> &runs) override {
        const Run &run = runs.front();
        if (!run.counters.contains("bytes_per_second"))
            return;
        const double bytes = run.counters.at("bytes_per_second");
        speed_.bytes = bytes / 1e9;
        speed_.bytes_per_call =
            bytes * run.real_accumulated_time / static_cast<double>(run.iterations);
        if (run.counters.contains("flops_per_second"))
            speed_.flops = run.counters.at("flops_per_second") / 1e9;
    }

    double seconds_;
    Speed speed_;
};

struct Limit {
    const char *name;
    double rate; // in the unit of the line
};

// Each is measured when a line first needs it.
class Limits {
  public:
    explicit Limits(Stopwatch &stopwatch) : stopwatch_(stopwatch) {}

    // The lower of the two.
    Limit of(const Speed &speed, ik_dtype dtype) {
        const Limit memory{"memcpy", copy(speed.bytes_per_call / 2) * speed.rate() / speed.bytes};
        if (speed.flops == 0)
            return memory;
        const bool wide = dtype == IK_F64 || dtype == IK_C128 || dtype == IK_I64 || dtype == IK_U64;
        const Limit arithmetic = wide ? Limit{"f64 FMA", fma() / 2} : Limit{"f32 FMA", fma()};
        return arithmetic.rate > 0 && arithmetic.rate < memory.rate ? arithmetic : memory;
    }

  private:
    double copy(double bytes) {
        const int64_t nearest =
            std::clamp(int64_t{1} << std::lround(std::log2(1 + bytes)), least_copy, most_copy);
        if (!copies_.contains(nearest))
            copies_[nearest] = stopwatch_.time(copy_limit(nearest)).bytes;
        return copies_[nearest];
    }

    // 0 on a CPU with no vector level.
    double fma() {
        if (fma_ == 0)
            for (const Benchmark &b : fma_limits())
                fma_ = std::max(fma_, stopwatch_.time(b).flops);
        return fma_;
    }

    Stopwatch &stopwatch_;
    std::map<int64_t, double> copies_;
    double fma_ = 0;
};

std::string figure(double rate) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.*f", rate >= 100 ? 0 : rate >= 10 ? 1 : 2, rate);
    return digits;
}

class Table {
  public:
    Table(const Benchmarks &list, double seconds) : stopwatch_(seconds) {
        for (const Benchmark &b : list) {
            op_width_ = std::max(op_width_, static_cast<int>(b.name.op.size()));
            size_width_ = std::max(size_width_, static_cast<int>(b.name.size.size()));
            if (b.level == IK_NO_LEVEL)
                has_others_ = true;
            else
                levels_.insert(b.level);
        }
    }

    void print_head() const {
        print_name("op", "dtype", "size");
        for (const ik_level level : levels_)
            print_cell(level, ik_level_name(level));
        std::printf("  %-7s  %-10s %6s  best/limit%s\n", "unit", "limited by", "limit",
                    has_others_ ? "  others" : "");
    }

    bool print_line(std::span<const Benchmark> line) {
        std::map<ik_level, std::string> cells;
        std::string others;
        Speed best, best_other;
        for (const Benchmark &b : line) {
            const Speed speed = stopwatch_.time(b);
            if (speed.rate() == 0) {
                std::fprintf(stderr, "%s: %s\n", b.path().c_str(), ik_last_error());
                return false;
            }
            if (b.level == IK_NO_LEVEL)
                others += (others.empty() ? "  " : ", ") + b.label + " " + figure(speed.rate());
            else
                cells[b.level] = figure(speed.rate());
            Speed &leader = b.level == IK_NO_LEVEL ? best_other : best;
            leader = speed.rate() > leader.rate() ? speed : leader;
        }
        best = cells.empty() ? best_other : best;
        const Name &name = line.front().name;
        const Limit limit = limits_.of(best, name.dtype);
        print_name(name.op.c_str(), ik_dtype_name(name.dtype), name.size.c_str());
        for (const ik_level level : levels_)
            print_cell(level, cells.contains(level) ? cells[level].c_str() : "-");
        std::printf("  %-7s  %-10s %6s  %9.0f%%%s\n", best.flops > 0 ? "GFLOP/s" : "GB/s",
                    limit.name, figure(limit.rate).c_str(), 100 * best.rate() / limit.rate,
                    others.c_str());
        std::fflush(stdout);
        return true;
    }

  private:
    void print_name(const char *op, const char *dtype, const char *size) const {
        std::printf("%-*s %-6s %-*s", op_width_, op, dtype, size_width_, size);
    }

    static void print_cell(ik_level level, const char *text) {
        std::printf(" %*s", std::max(6, static_cast<int>(std::strlen(ik_level_name(level)))), text);
    }

    Stopwatch stopwatch_;
    Limits limits_{stopwatch_};
    std::set<ik_level> levels_;
    int op_width_ = 2, size_width_ = 4;
    bool has_others_ = false;
};

} // namespace

bool print_table(const Benchmarks &list, double seconds) {
    Table table(list, seconds);
    table.print_head();
    bool passed = true;
    for (auto first = list.begin(); first != list.end();) {
        const auto last = std::find_if(first, list.end(),
                                       [&](const Benchmark &b) { return b.name != first->name; });
        passed &= table.print_line({first, last});
        first = last;
    }
    std::printf(
        "\nThreads: %d. A product's size is m x k x n. The limit is one core's: memcpy, reading "
        "and\n"
        "writing as many bytes as the operands hold, or the peak of FMAs if that is lower.\n",
        threads());
    return passed;
}

} // namespace bench
