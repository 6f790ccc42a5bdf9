// The one list of workloads. isokern-bench times them all on each ISA level, and `make compare`
// times those that are in a row of its table (compare/rows.py) beside the peers.
#ifndef IK_BENCHMARKS_WORKLOADS_WORKLOAD_H
#define IK_BENCHMARKS_WORKLOADS_WORKLOAD_H

#include <isokern/isokern.h>

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace bench {

using Shape = std::vector<int64_t>;
using Axes = std::vector<int32_t>;

// Element counts: one that fits L2, one far beyond L3, and an odd one between.
constexpr int64_t small = 1 << 16, odd = 1'000'003, large = 1 << 24;

// Of the values in memory. An organ pipe rises and then falls.
enum class Order { random, ascending, descending, organ_pipe, rotated };

// A tensor of uniformly random values.
struct Operand {
    ik_dtype dtype;
    Shape shape;
    double low = -4, high = 4; // `high` is left out, unless it equals `low`
    Axes layout;               // the axes in memory, outermost first; empty means row-major
    Order order = Order::random;
    int64_t spacing = 1; // elements from one to the next, along the innermost axis

    int64_t count() const;
    int64_t bytes() const { return count() * static_cast<int64_t>(ik_dtype_size(dtype)); }
    Shape strides() const;
    Operand stored_as(const Axes &axes) const;
};

struct Name {
    std::string op;
    ik_dtype dtype;
    std::string size; // whatever tells it from the others of its op and dtype

    bool operator==(const Name &) const = default;
};

struct Workload {
    Name name;
    std::vector<Operand> operands; // the output comes first
    std::function<ik_status(const ik_context *, const ik_tensor *operands)> call;
    int64_t flops = 0; // if not 0, the rate is of these
    int64_t bytes = 0; // or else of these; 0 means those of all the operands

    // For the peers: the call's other arguments, and by what fraction of the largest element of the
    // result theirs may differ.
    std::map<std::string, std::variant<int64_t, Axes>> parameters;
    double tolerance = 0;
    std::vector<std::string> rows;

    // In place of `call`: how to pack the weights, which is not timed, and the call that takes
    // them.
    std::function<ik_status(const ik_context *, ik_packed **, const ik_tensor *operands)> pack;
    std::function<ik_status(const ik_context *, const ik_tensor *operands, const ik_packed *)>
        packed_call;

    int64_t bytes_moved() const;
};

struct Workloads {
    std::vector<Workload> all;

    // A name that is already listed stays one workload, and only joins the row.
    void add(const Workload &workload, const char *row = nullptr);
};

const std::vector<Workload> &workloads();

// Each is a file of this folder.
void add_elementwise(Workloads &list);
void add_reductions(Workloads &list);
void add_moves(Workloads &list);
void add_sampling(Workloads &list);
void add_products(Workloads &list);
void add_layers(Workloads &list);
void add_attention(Workloads &list);
void add_images(Workloads &list);
void add_training(Workloads &list);
void add_ggml(Workloads &list);

// Linear layers. The form is "packed", or the order of the weights in memory: "nk" or "kn".
struct Extents {
    int64_t m, k, n;
};
constexpr int64_t quantized_group = 64; // weights for each scale
Workload linear(ik_dtype x, ik_dtype weights, const Extents &s, const std::string &form);
Workload quantized_linear(ik_dtype dtype, int32_t bits, const Extents &s, const std::string &form);
Workload ggml_linear(ik_ggml_format format, const Extents &s, bool packed);

// Not in the list: a product of any size, in each dtype and each form of weights that can have it.
std::vector<Workload> products_of(const Extents &s);

template <typename T> std::string join(const std::vector<T> &numbers, const char *separator) {
    std::string text;
    for (const T number : numbers)
        text += (text.empty() ? "" : separator) + std::to_string(number);
    return text;
}

inline std::string text(const Shape &shape) { return join(shape, "x"); }

} // namespace bench

#endif
