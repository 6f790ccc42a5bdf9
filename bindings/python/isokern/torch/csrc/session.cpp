#include "session.h"

#include <ATen/Parallel.h>
#include <map>
#include <memory>
#include <utility>

namespace isokern {
namespace {

thread_local Session *thread_session;
thread_local const Session *kernel_session;
std::atomic<Session *> process_session;

void run_on_pytorchs_pool(void * /*unused*/, int32_t count, ik_task_fn *task, void *data) {
    at::parallel_for(0, count, 1, [&](int64_t first, int64_t end) {
        for (int64_t i = first; i < end; i++)
            task(data, static_cast<int32_t>(i));
    });
}

int32_t thread_count() {
    return kernel_session->options.threads ? kernel_session->options.threads
                                           : std::min(at::get_num_threads(), IK_MAX_THREADS);
}

// Each thread keeps its own, so that a call takes no lock.
const ik_context *context_with(int32_t threads) {
    using Owner = std::unique_ptr<ik_context, decltype([](auto *c) { ik_context_destroy(c); })>;
    thread_local std::map<std::tuple<ik_isa, ik_engine, int32_t, bool>, Owner> contexts;

    ik_context_options options = kernel_session->options;
    // Two pools would fight, so isokern's serves only where PyTorch's is too small.
    const bool shares_pool = threads <= at::get_num_threads();
    Owner &context = contexts[{options.isa, options.engine, threads, shares_pool}];
    if (!context) {
        options.threads = threads;
        options.parallel_for = shares_pool ? run_on_pytorchs_pool : nullptr;
        ik_context *created = nullptr;
        TORCH_CHECK(ik_context_create(&created, &options) == IK_OK, ik_last_error());
        context.reset(created);
    }
    return context.get();
}

} // namespace

Session *Session::current() {
    if (kernel_session)
        return nullptr;
    return thread_session ? thread_session : process_session.load();
}

Session *Session::set_for_thread(Session *session) {
    return std::exchange(thread_session, session);
}

void Session::set_for_process(Session *session) { process_session = session; }

KernelScope::KernelScope(const Session &session) { kernel_session = &session; }
KernelScope::~KernelScope() { kernel_session = nullptr; }

const ik_context *context() { return context_with(thread_count()); }
const ik_context *serial_context() { return context_with(1); }

void parallel_ranges(int64_t count, int64_t grain, c10::function_ref<void(int64_t, int64_t)> task) {
    const int64_t tasks = count < 2 * grain ? 1 : std::min<int64_t>(thread_count(), count / grain);
    at::parallel_for(0, count, at::divup(count, tasks), task);
}

} // namespace isokern
