#include "session.h"

#include <ATen/Parallel.h>
#include <map>

namespace isokern {
namespace {

thread_local struct {
    std::vector<std::shared_ptr<Session>> blocks;
    const Session *kernel;
} state;
std::atomic<Session *> process_session;

void run_on_pytorchs_pool(void * /*unused*/, int32_t count, ik_task_fn *task, void *data) {
    at::parallel_for(0, count, 1, [&](int64_t first, int64_t end) {
        for (int64_t i = first; i < end; i++)
            task(data, static_cast<int32_t>(i));
    });
}

} // namespace

Session *Session::current() {
    if (state.kernel)
        return nullptr;
    while (!state.blocks.empty() && state.blocks.back()->is_closed)
        state.blocks.pop_back();
    return state.blocks.empty() ? process_session.load() : state.blocks.back().get();
}

void Session::open_on_thread(std::shared_ptr<Session> session) {
    std::erase_if(state.blocks, [](const auto &block) { return block->is_closed.load(); });
    state.blocks.push_back(std::move(session));
}

Session *Session::set_for_process(Session *session) { return process_session.exchange(session); }

KernelScope::KernelScope(const Session &session) { state.kernel = &session; }
KernelScope::~KernelScope() { state.kernel = nullptr; }

// Each thread keeps its own, so that a call takes no lock.
const ik_context *context() {
    using Key = std::tuple<ik_isa, ik_engine, int32_t, bool>;
    using Owner = std::unique_ptr<ik_context, decltype([](auto *c) { ik_context_destroy(c); })>;
    thread_local std::map<Key, Owner> contexts;

    ik_context_options options = state.kernel->options;
    const int32_t pytorchs = std::min(at::get_num_threads(), IK_MAX_THREADS);
    options.threads = options.threads ? options.threads : pytorchs;
    // Two pools would fight, so isokern's serves only where PyTorch's is too small.
    const bool shares_pool = options.threads <= pytorchs;
    Owner &owner = contexts[{options.isa, options.engine, options.threads, shares_pool}];
    if (!owner) {
        options.parallel_for = shares_pool ? run_on_pytorchs_pool : nullptr;
        ik_context *created = nullptr;
        TORCH_CHECK(ik_context_create(&created, &options) == IK_OK, ik_last_error());
        owner.reset(created);
    }
    return owner.get();
}

} // namespace isokern
