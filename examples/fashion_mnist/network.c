#include "network.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define F32(data, ...) IK_DENSE(data, IK_F32, __VA_ARGS__)
#define CONSTANT(value) IK_SCALAR(&(float){value}, IK_F32)

static const float learning_rate = 0.1F;

typedef struct activations {
    float x[BATCH][PIXELS];
    float before_relu[BATCH][HIDDEN], hidden[BATCH][HIDDEN];
    float logits[BATCH][CLASSES];
} activations;

void must(ik_status status) {
    if (status != IK_OK) {
        fprintf(stderr, "%s\n", ik_last_error());
        exit(EXIT_FAILURE);
    }
}

/* He's initialisation: normal weights with a variance of 2 / inputs. */
void initialise(const ik_context *ctx, network *net, uint64_t seed) {
    uint32_t key[2], keys[2][2];
    memset(net, 0, sizeof *net);
    must(ik_random_key(key, seed));
    must(ik_random_split(ctx, IK_DENSE(keys, IK_U32, 2, 2), IK_DENSE(key, IK_U32, 2)));
    must(
        ik_random_normal(ctx, F32(net->w1, PIXELS, HIDDEN), IK_DENSE(keys[0], IK_U32, 2), 0, 0.05));
    must(ik_random_normal(ctx, F32(net->w2, HIDDEN, CLASSES), IK_DENSE(keys[1], IK_U32, 2), 0,
                          0.125));
}

static void forward(const ik_context *ctx, activations *a, const network *net,
                    const uint8_t *images) {
    const ik_tensor *x = F32(a->x, BATCH, PIXELS);
    const ik_tensor *before_relu = F32(a->before_relu, BATCH, HIDDEN);
    const ik_tensor *hidden = F32(a->hidden, BATCH, HIDDEN);
    must(ik_cast(ctx, x, IK_DENSE(images, IK_U8, BATCH, PIXELS), 0));
    must(ik_binary(ctx, IK_MUL, x, x, CONSTANT(1.0F / 255)));
    must(ik_addmm(ctx, before_relu, x, F32(net->w1, PIXELS, HIDDEN), F32(net->b1, HIDDEN), NULL,
                  NULL, 0));
    must(ik_unary(ctx, IK_RELU, hidden, before_relu));
    must(ik_addmm(ctx, F32(a->logits, BATCH, CLASSES), hidden, F32(net->w2, HIDDEN, CLASSES),
                  F32(net->b2, CLASSES), NULL, NULL, 0));
}

/* One step for a layer, given its input and the gradient at its output. */
static void descend(const ik_context *ctx, const ik_tensor *weights, const ik_tensor *bias,
                    const ik_tensor *input, const ik_tensor *gradient) {
    const ik_tensor *step = CONSTANT(-learning_rate / BATCH);
    ik_strided_view transposed;
    must(ik_transpose_view(&transposed, input, 2, (int32_t[]){1, 0}));
    must(ik_addmm(ctx, weights, IK_VIEW(transposed), gradient, weights, step, NULL, 0));

    float sums[HIDDEN];
    const ik_tensor *change = F32(sums, bias->shape[0]);
    must(ik_reduce(ctx, IK_SUM, change, gradient, 1, (int32_t[]){0}, 0));
    must(ik_binary(ctx, IK_MUL, change, change, step));
    must(ik_binary(ctx, IK_ADD, bias, bias, change));
}

void train_batch(const ik_context *ctx, network *net, const dataset *data, int64_t first) {
    static activations a;
    forward(ctx, &a, net, data->images + first * PIXELS);

    /* The gradient at the logits is their softmax, less 1 at the right class. */
    const ik_tensor *at_logits = F32(a.logits, BATCH, CLASSES);
    must(ik_softmax(ctx, at_logits, at_logits, -1));
    for (int64_t i = 0; i < BATCH; i++)
        a.logits[i][data->labels[first + i]] -= 1;

    static float gradient[BATCH][HIDDEN];
    const ik_tensor *at_hidden = F32(gradient, BATCH, HIDDEN), *w2 = F32(net->w2, HIDDEN, CLASSES);
    ik_strided_view w2_transposed;
    must(ik_transpose_view(&w2_transposed, w2, 2, (int32_t[]){1, 0}));
    must(ik_matmul(ctx, at_hidden, at_logits, IK_VIEW(w2_transposed)));
    must(ik_binary(ctx, IK_RELU_BACKWARD, at_hidden, at_hidden, F32(a.before_relu, BATCH, HIDDEN)));

    descend(ctx, w2, F32(net->b2, CLASSES), F32(a.hidden, BATCH, HIDDEN), at_logits);
    descend(ctx, F32(net->w1, PIXELS, HIDDEN), F32(net->b1, HIDDEN), F32(a.x, BATCH, PIXELS),
            at_hidden);
}

int64_t count_correct(const ik_context *ctx, const network *net, const dataset *data,
                      int64_t first) {
    static activations a;
    int64_t guesses[BATCH], correct = 0;
    forward(ctx, &a, net, data->images + first * PIXELS);
    must(ik_arg_reduce(ctx, IK_ARGMAX, IK_DENSE(guesses, IK_I64, BATCH),
                       F32(a.logits, BATCH, CLASSES), -1, 0));
    for (int64_t i = 0; i < BATCH; i++)
        correct += guesses[i] == data->labels[first + i];
    return correct;
}
