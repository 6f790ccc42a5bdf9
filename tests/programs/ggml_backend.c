/* Runs a transformer's layer, with a mixture of experts, through ggml: on its CPU backend, and on
 * the one that GGML_BACKEND_PATH names. With an argument it poses as that version of ggml, which
 * the backend must refuse. */
#include <dlfcn.h>
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : GGML_ABORT("%s", #condition))

enum { WIDTH = 256, HEAD = 64, KV_WIDTH = 2 * HEAD, TOKENS = 20, EXPERTS = 4, CHOSEN = 2 };
enum { TO_Q, TO_K, TO_V, ROUTER, GATE, UP, MATRICES };

typedef struct ggml_tensor tensor;

static const char *version;

__attribute__((visibility("default"))) const char *ggml_version(void) {
    return version ? version
                   : (__extension__(const char *(*)(void)) dlsym(RTLD_NEXT, "ggml_version"))();
}

typedef struct model {
    ggml_backend_t backend;
    struct ggml_context *contexts[2];
    ggml_backend_buffer_t buffers[2];
    tensor *matrices[MATRICES], *keys, *values;
    void *stored[MATRICES];
} model;

static struct ggml_context *new_context(void) {
    return ggml_init((struct ggml_init_params){256 * ggml_tensor_overhead() + ggml_graph_overhead(),
                                               NULL, true});
}

static float pseudo_random(uint32_t i) { return (float)(i * i * 2654435761U >> 16) / 32768 - 1; }

static void *fill(tensor *x, uint32_t seed) {
    float *values = malloc(ggml_nelements(x) * sizeof *values);
    void *bytes = malloc(ggml_nbytes(x));
    CHECK(values && bytes);
    for (int64_t i = 0; i < ggml_nelements(x); i++)
        values[i] = pseudo_random(seed * 1000003 + (uint32_t)i) / 8;
    ggml_quantize_chunk(x->type, values, bytes, 0, ggml_nrows(x), x->ne[0], NULL);
    ggml_backend_tensor_set(x, bytes, 0, ggml_nbytes(x));
    free(values);
    return bytes;
}

static model load(const char *device, enum ggml_type weights, enum ggml_type cache) {
    model m = {ggml_backend_init_by_name(device, NULL), {new_context(), new_context()}};
    CHECK(m.backend);
    const int64_t rows[] = {WIDTH, KV_WIDTH, KV_WIDTH, EXPERTS, WIDTH, WIDTH};
    for (int32_t i = 0; i < MATRICES; i++)
        m.matrices[i] = ggml_new_tensor_3d(m.contexts[0], i == ROUTER ? GGML_TYPE_F32 : weights,
                                           WIDTH, rows[i], i >= GATE ? EXPERTS : 1);
    m.keys = ggml_new_tensor_2d(m.contexts[1], cache, KV_WIDTH, TOKENS);
    m.values = ggml_dup_tensor(m.contexts[1], m.keys);
    for (int32_t i = 0; i < 2; i++)
        m.buffers[i] = ggml_backend_alloc_ctx_tensors(m.contexts[i], m.backend);
    ggml_backend_buffer_set_usage(m.buffers[0], GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    ggml_backend_buffer_clear(m.buffers[1], 0);
    for (int32_t i = 0; i < MATRICES; i++)
        m.stored[i] = fill(m.matrices[i], i);
    return m;
}

static void unload(model *m) {
    for (int32_t i = 0; i < 2; i++) {
        ggml_backend_buffer_free(m->buffers[i]);
        ggml_free(m->contexts[i]);
    }
    for (int32_t i = 0; i < MATRICES; i++)
        free(m->stored[i]);
    ggml_backend_free(m->backend);
}

static tensor *as_heads(struct ggml_context *ctx, tensor *x) {
    return ggml_reshape_3d(ctx, x, HEAD, x->ne[0] / HEAD, x->ne[1]);
}

static tensor *build_layer(struct ggml_context *ctx, const model *m, tensor *input,
                           tensor *positions, tensor *mask) {
    const int64_t tokens = input->ne[1];
    tensor *x = ggml_rms_norm(ctx, input, 1e-5F), *const *w = m->matrices;
    tensor *q = ggml_rope(ctx, as_heads(ctx, ggml_mul_mat(ctx, w[TO_Q], x)), positions, HEAD,
                          GGML_ROPE_TYPE_NEOX);
    tensor *k = ggml_rope(ctx, as_heads(ctx, ggml_mul_mat(ctx, w[TO_K], x)), positions, HEAD,
                          GGML_ROPE_TYPE_NEOX);
    tensor *heads[] = {
        q,
        as_heads(ctx,
                 ggml_set_rows(ctx, m->keys, ggml_reshape_2d(ctx, k, KV_WIDTH, tokens), positions)),
        as_heads(ctx, ggml_set_rows(ctx, m->values, ggml_mul_mat(ctx, w[TO_V], x), positions))};
    for (int32_t i = 0; i < 3; i++)
        heads[i] = ggml_permute(ctx, heads[i], 0, 2, 1, 3);
    tensor *attended = ggml_flash_attn_ext(ctx, heads[0], heads[1], heads[2], mask, 0.125F, 0, 0);

    tensor *chosen =
        ggml_argsort_top_k(ctx, ggml_soft_max(ctx, ggml_mul_mat(ctx, w[ROUTER], x)), CHOSEN);
    x = ggml_reshape_3d(ctx, attended, WIDTH, 1, tokens);
    return ggml_add(ctx,
                    ggml_swiglu_split(ctx, ggml_mul_mat_id(ctx, w[GATE], x, chosen),
                                      ggml_mul_mat_id(ctx, w[UP], x, chosen)),
                    x);
}

typedef float results[TOKENS][CHOSEN][WIDTH];

static void run(const model *m, results out, int32_t batch) {
    for (int32_t first = 0; first < TOKENS; first += batch) {
        struct ggml_context *ctx = new_context();
        tensor *input = ggml_new_tensor_2d(ctx, GGML_TYPE_F32, WIDTH, batch),
               *positions = ggml_new_tensor_1d(ctx, GGML_TYPE_I32, batch);
        tensor *mask = ggml_new_tensor_2d(ctx, GGML_TYPE_F16, TOKENS, batch),
               *result = build_layer(ctx, m, input, positions, mask);
        ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(ctx, m->backend);
        for (int32_t i = 0, position = first; i < batch; i++, position++) {
            float row[WIDTH];
            ggml_fp16_t hidden[TOKENS];
            for (int32_t j = 0; j < WIDTH; j++)
                row[j] = pseudo_random(position * WIDTH + j + 77);
            for (int32_t j = 0; j < TOKENS; j++)
                hidden[j] = ggml_fp32_to_fp16(j > position ? -INFINITY : 0);
            ggml_backend_tensor_set(input, row, i * sizeof row, sizeof row);
            ggml_backend_tensor_set(mask, hidden, i * sizeof hidden, sizeof hidden);
            ggml_backend_tensor_set(positions, &position, i * sizeof position, sizeof position);
        }
        struct ggml_cgraph *graph = ggml_new_graph(ctx);
        ggml_build_forward_expand(graph, result);
        for (int32_t i = 0; i < ggml_graph_n_nodes(graph); i++)
            CHECK(ggml_backend_supports_op(m->backend, ggml_graph_node(graph, i)));
        CHECK(ggml_backend_graph_compute(m->backend, graph) == GGML_STATUS_SUCCESS);
        ggml_backend_tensor_get(result, out[first], 0, ggml_nbytes(result));
        ggml_backend_buffer_free(buffer);
        ggml_free(ctx);
    }
}

static double relative_error(results actual, results expected) {
    double error = 0, size = 0;
    for (size_t i = 0; i < sizeof(results) / sizeof(float); i++) {
        const double ours = ((const float *)actual)[i], theirs = ((const float *)expected)[i];
        error += (ours - theirs) * (ours - theirs);
        size += theirs * theirs;
    }
    return sqrt(error / size);
}

static void check_layer(enum ggml_type weights, enum ggml_type cache) {
    static results expected, together, apart;
    model stock = load("CPU", weights, cache), ours = load("isokern", weights, cache);
    run(&stock, expected, TOKENS);
    run(&ours, together, TOKENS);
    run(&ours, apart, 1);
    CHECK(relative_error(together, expected) < 0.02);
    CHECK(relative_error(apart, together) == 0);

    /* Packed weights read back as they were stored, and a change to them takes effect. */
    tensor *experts = ours.matrices[GATE];
    void *copy = malloc(ggml_nbytes(experts));
    CHECK(copy);
    ggml_backend_tensor_get(experts, copy, 0, ggml_nbytes(experts));
    CHECK(memcmp(copy, ours.stored[GATE], ggml_nbytes(experts)) == 0);
    ggml_backend_tensor_set(ours.matrices[UP], copy, 0, experts->nb[2]);
    ggml_backend_tensor_set(stock.matrices[UP], copy, 0, experts->nb[2]);
    run(&stock, expected, TOKENS);
    run(&ours, apart, TOKENS);
    CHECK(relative_error(apart, expected) < 0.02 && relative_error(apart, together) > 0.1);
    free(copy);
    unload(&stock);
    unload(&ours);
}

static void check_ops_in_place(void) {
    struct ggml_context *ctx = new_context();
    ggml_backend_dev_t device = ggml_backend_dev_by_name("isokern");
    tensor *x = ggml_new_tensor_1d(ctx, GGML_TYPE_F32, WIDTH), *foreign = ggml_softplus(ctx, x);
    CHECK(ggml_backend_dev_supports_op(device, ggml_add_inplace(ctx, ggml_sqr(ctx, x), x)));
    CHECK(!ggml_backend_dev_supports_op(device, foreign));
    CHECK(!ggml_backend_dev_supports_op(device, ggml_add_inplace(ctx, foreign, x)));
    ggml_free(ctx);
}

int main(int argc, char **argv) {
    version = argc > 1 ? argv[1] : NULL;
    ggml_backend_load_all();
    if (version)
        return ggml_backend_dev_by_name("isokern") != NULL;
    check_layer(GGML_TYPE_F16, GGML_TYPE_F16);
    check_layer(GGML_TYPE_Q4_0, GGML_TYPE_Q8_0);
    check_layer(GGML_TYPE_Q4_K, GGML_TYPE_F16);
    check_ops_in_place();
    puts("The backend agrees with ggml.");
}
