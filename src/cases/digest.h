/* Hashes of each op's outputs on fixed, integer-generated inputs. */
#ifndef IK_CASES_DIGEST_H
#define IK_CASES_DIGEST_H

#include "cases/case.h"

/* Of numerics version 1. It never moves, so that a new dtype changes no digest's inputs. */
#define IK_LAST_ORIGINAL_DTYPE IK_C128

#define IK_HASH_START 0xcbf29ce484222325

/* 64-bit FNV-1a. */
uint64_t ik_hash(uint64_t hash, const void *bytes, int64_t count);

typedef struct ik_digest {
    uint64_t hash;
    char name[64];
} ik_digest;

/* One digest covers all of an op's original dtypes. A later dtype has its own, named op:dtype. */
bool ik_starts_digest(ik_typed_op op);

/* These two take an op that starts a digest. The first gives it with nothing hashed yet. */
ik_digest ik_new_digest(ik_typed_op op);
ik_status ik_compute_digest(const ik_context *ctx, ik_digest *out, ik_typed_op op);

#endif
