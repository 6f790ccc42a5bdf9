/* Hashes of each op's outputs on fixed, integer-generated inputs. */
#ifndef IK_CASES_DIGEST_H
#define IK_CASES_DIGEST_H

#include "cases/case.h"

/* Of numerics version 1. It never moves, so that a new dtype changes no digest's inputs. */
#define IK_LAST_ORIGINAL_DTYPE IK_C128

#define IK_HASH_START 0xcbf29ce484222325

/* 64-bit FNV-1a. */
uint64_t ik_hash(uint64_t hash, const void *bytes, int64_t count);

/* Folds the op's outputs into *hash. */
ik_status ik_digest_op(const ik_context *ctx, const ik_typed_op *op, uint64_t *hash);

#endif
