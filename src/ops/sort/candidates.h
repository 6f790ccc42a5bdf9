/* Narrows a long row down to a few items, among which are the first k of its order. */
#ifndef IK_OPS_SORT_CANDIDATES_H
#define IK_OPS_SORT_CANDIDATES_H

#include "ops/sort/radix.h"

typedef struct ik_candidate_search {
    ik_dtype dtype;
    bool descending;
    int64_t n, step, chunk;
    char *least; /* the least key of each chunk */
} ik_candidate_search;

/* The elements in a chunk, or 0 if k is too large a part of the row for a search to pay. */
int64_t ik_candidate_chunk(int64_t n, int64_t k);

/* Takes the scratch for `least`, and sets radix->n to the most items that the radix must hold. */
ik_status ik_prepare_search(ik_call *call, ik_candidate_search *search, ik_radix *radix);

/* Leaves the candidates for radix->wanted results in the radix, by ascending position. True if
 * decoding their keys may not give back their bits. */
bool ik_find_candidates(const ik_candidate_search *search, ik_radix *radix, const char *x);

#endif
