/* Hashes of each op's outputs on fixed, integer-generated inputs. */
#ifndef IK_CASES_DIGEST_H
#define IK_CASES_DIGEST_H

#include "cases/case.h"

#define IK_HASH_START 0xcbf29ce484222325

/* 64-bit FNV-1a. */
uint64_t ik_hash(uint64_t hash, const void *bytes, int64_t count);

/* Folds the cell's outputs into *hash. */
ik_status ik_digest_cell(const ik_context *ctx, const ik_cell *cell, uint64_t *hash);

#endif
