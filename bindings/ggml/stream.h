/* One backend instance, which runs graphs. */
#ifndef IK_GGML_BACKEND_STREAM_H
#define IK_GGML_BACKEND_STREAM_H

#include "tensors.h"

enum { TEMPORARIES = 3, ROTARY_TABLES = 2 };

typedef struct temporary {
    void *data;
    size_t size;
} temporary;

typedef struct stream {
    ik_context *ctx;
    int threads;
    const char *fault; /* of the backend's own, or NULL if ik_last_error has it */
    temporary temporaries[TEMPORARIES];
    /* A graph's layers share their cosines and sines. Gemma's take turns between two. */
    struct rotary_table {
        const node *op; /* that it was made for in this graph, or NULL */
        temporary memory;
    } tables[ROTARY_TABLES];
    int32_t oldest_table;
} stream;

/* Makes t at least this large, without keeping what it held. */
ik_status reserve(temporary *t, size_t size);

/* An op's two halves. `supports` sees only types and shapes. It may assume that isokern has every
 * type and that nothing is empty. */
typedef struct op_handler {
    bool (*supports)(const node *op);
    ik_status (*compute)(stream *s, const node *op);
} op_handler;

extern const op_handler binary_handler, unary_handler, gated_handler, scale_handler, clamp_handler,
    fill_handler, norm_handler, row_sum_handler, argsort_handler, copy_handler, repeat_handler,
    concat_handler, get_rows_handler, set_rows_handler, mul_mat_handler, mul_mat_id_handler,
    attention_handler, softmax_handler, rope_handler;

static inline ik_status fail(stream *s, const char *fault) {
    s->fault = fault;
    return IK_INVALID_INDEX;
}

bool supports_op(const node *op);
enum ggml_status compute_graph(stream *s, struct ggml_cgraph *graph);

/* Whether ggml numbers its ops as its headers did. */
bool op_numbers_agree(void);

void release_stream(stream *s);

/* Through ggml's log. */
__attribute__((format(printf, 1, 2))) void report_error(const char *format, ...);

#endif
