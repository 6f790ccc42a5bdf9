/* A 784-128-10 network with one ReLU layer, trained by gradient descent on the cross-entropy. */
#ifndef NETWORK_H
#define NETWORK_H

#include "dataset.h"
#include <isokern/isokern.h>

enum { HIDDEN = 128, BATCH = 50 };

typedef struct network {
    float w1[PIXELS][HIDDEN], b1[HIDDEN];
    float w2[HIDDEN][CLASSES], b2[CLASSES];
} network;

/* Exits with the library's message if a call failed. */
void must(ik_status status);

void initialise(const ik_context *ctx, network *net, uint64_t seed);

/* Each takes the BATCH examples from `first` on. */
void train_batch(const ik_context *ctx, network *net, const dataset *data, int64_t first);
int64_t count_correct(const ik_context *ctx, const network *net, const dataset *data,
                      int64_t first);

#endif
