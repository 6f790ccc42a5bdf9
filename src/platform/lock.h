/* Mutual exclusion, and work that is done once. */
#ifndef IK_PLATFORM_LOCK_H
#define IK_PLATFORM_LOCK_H

#include <pthread.h>

typedef pthread_mutex_t ik_lock;
#define IK_UNLOCKED PTHREAD_MUTEX_INITIALIZER

static inline void ik_lock_take(ik_lock *lock) { pthread_mutex_lock(lock); }
static inline void ik_lock_release(ik_lock *lock) { pthread_mutex_unlock(lock); }

/* Has every fork wait for some locks, so that the child inherits none that is held. */
static inline void ik_hold_across_forks(void take(void), void release(void)) {
    pthread_atfork(take, release, release);
}

typedef pthread_once_t ik_once;
#define IK_NOT_YET PTHREAD_ONCE_INIT

static inline void ik_run_once(ik_once *once, void work(void)) { pthread_once(once, work); }

#endif
