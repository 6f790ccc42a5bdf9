#include "onednn/cache.h"

#include "platform/lock.h"
#include <string.h>

typedef struct entry {
    uint64_t hash, last_use;
    ik_onednn_plan *plan;
} entry;

static entry entries[IK_ONEDNN_CACHED_PLANS];
static uint64_t uses;

/* Making a plan has a lock of its own, so that it holds up no call whose plan is cached. */
static ik_lock making = IK_UNLOCKED, searching = IK_UNLOCKED;

/* A fork waits for both. The child then inherits no held lock: neither ours, nor the one that
 * oneDNN takes on its own cache while it makes a primitive. */
static void lock_all(void) {
    ik_lock_take(&making);
    ik_lock_take(&searching);
}

static void unlock_all(void) {
    ik_lock_release(&searching);
    ik_lock_release(&making);
}

__attribute__((constructor)) static void guard_forks(void) {
    ik_hold_across_forks(lock_all, unlock_all);
}

/* Extents tell nearly all problems apart. */
static uint64_t hash_of(const ik_onednn_problem *problem) {
    uint64_t hash = 0;
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++)
        for (int32_t axis = 0; axis < problem->operands[role].ndim; axis++)
            hash = hash * 1000003 + (uint64_t)problem->operands[role].extents[axis];
    return hash;
}

static ik_onednn_plan *find(const ik_onednn_problem *problem, uint64_t hash) {
    ik_onednn_plan *plan = NULL;
    ik_lock_take(&searching);
    for (entry *e = entries; !plan && e < entries + IK_ONEDNN_CACHED_PLANS && e->plan; e++) {
        if (e->hash == hash && memcmp(&e->plan->problem, problem, sizeof *problem) == 0) {
            plan = e->plan;
            e->last_use = ++uses;
            __atomic_add_fetch(&plan->owners, 1, __ATOMIC_RELAXED);
        }
    }
    ik_lock_release(&searching);
    return plan;
}

static void replace_oldest(ik_onednn_plan *plan, uint64_t hash) {
    ik_lock_take(&searching);
    entry *oldest = entries;
    for (entry *e = entries; e < entries + IK_ONEDNN_CACHED_PLANS; e++)
        if (e->last_use < oldest->last_use)
            oldest = e;
    ik_onednn_plan *evicted = oldest->plan;
    *oldest = (entry){hash, ++uses, plan};
    ik_lock_release(&searching);
    if (evicted)
        ik_onednn_return_plan(evicted);
}

ik_onednn_plan *ik_onednn_borrow_plan(const ik_onednn_problem *problem) {
    const uint64_t hash = hash_of(problem);
    ik_onednn_plan *plan = find(problem, hash);
    if (plan)
        return plan;
    ik_lock_take(&making);
    plan = find(problem, hash); /* another thread may have made it meanwhile */
    if (!plan) {
        plan = ik_onednn_plan_create(problem);
        if (plan) {
            plan->owners = 2;
            replace_oldest(plan, hash);
        }
    }
    ik_lock_release(&making);
    return plan;
}

void ik_onednn_return_plan(ik_onednn_plan *plan) {
    if (__atomic_sub_fetch(&plan->owners, 1, __ATOMIC_ACQ_REL) == 0)
        ik_onednn_plan_destroy(plan);
}
