// One use of the backend: a `backend` block, or the time between `enable` and `disable`.
#pragma once

#include <atomic>
#include <isokern/isokern.h>
#include <memory>
#include <vector>

namespace isokern {

class Session {
  public:
    struct Counts {
        std::atomic<int64_t> routed, fallbacks;
    };

    // With no threads in the options, it follows torch.set_num_threads.
    Session(const ik_context_options &options, bool strict, size_t ops)
        : options(options), strict(strict), counts(ops) {}
    Session(const Session &) = delete;

    // The calling thread's block, or else the whole process's. NULL inside a kernel.
    static Session *current();
    // It lasts until it is closed. Generators and coroutines do that in any order, on any thread.
    static void open_on_thread(std::shared_ptr<Session> session);
    // Returns the one that it replaces.
    static Session *set_for_process(Session *session);

    const ik_context_options options;
    const bool strict;
    std::vector<Counts> counts; // of each op in the router's table
    std::atomic<bool> is_closed = false;
};

// While it lasts, this thread's ops go straight to PyTorch, uncounted.
class KernelScope {
  public:
    explicit KernelScope(const Session &session);
    ~KernelScope();
    KernelScope(const KernelScope &) = delete;
    KernelScope &operator=(const KernelScope &) = delete;
};

// It needs a KernelScope.
const ik_context *context();

} // namespace isokern
