#include "stream.h"

#include "buffer.h"
#include <stdarg.h>
#include <stdio.h>

#pragma weak ggml_log_get

#define OP(name, handler) [GGML_OP_##name] = {#name, handler}

static const struct {
    const char *name;
    const op_handler *handler; /* NULL for a view */
} ops[GGML_OP_COUNT] = {
    OP(NONE, NULL),
    OP(RESHAPE, NULL),
    OP(VIEW, NULL),
    OP(PERMUTE, NULL),
    OP(TRANSPOSE, NULL),
    OP(ADD, &binary_handler),
    OP(SUB, &binary_handler),
    OP(MUL, &binary_handler),
    OP(DIV, &binary_handler),
    OP(SQR, &unary_handler),
    OP(SQRT, &unary_handler),
    OP(LOG, &unary_handler),
    OP(SIN, &unary_handler),
    OP(COS, &unary_handler),
    OP(UNARY, &unary_handler),
    OP(GLU, &gated_handler),
    OP(SCALE, &scale_handler),
    OP(CLAMP, &clamp_handler),
    OP(FILL, &fill_handler),
    OP(NORM, &norm_handler),
    OP(RMS_NORM, &norm_handler),
    OP(SUM_ROWS, &row_sum_handler),
    OP(MEAN, &row_sum_handler),
    OP(ARGSORT, &argsort_handler),
    OP(TOP_K, &argsort_handler),
    OP(DUP, &copy_handler),
    OP(CPY, &copy_handler),
    OP(CONT, &copy_handler),
    OP(REPEAT, &repeat_handler),
    OP(CONCAT, &concat_handler),
    OP(GET_ROWS, &get_rows_handler),
    OP(SET_ROWS, &set_rows_handler),
    OP(MUL_MAT, &mul_mat_handler),
    OP(MUL_MAT_ID, &mul_mat_id_handler),
    OP(FLASH_ATTN_EXT, &attention_handler),
    OP(SOFT_MAX, &softmax_handler),
    OP(ROPE, &rope_handler),
};

bool op_numbers_agree(void) {
    /* In rising order, so that a ggml with fewer ops differs before its names run out. */
    for (enum ggml_op op = 0; op < GGML_OP_COUNT; op++)
        if (ops[op].name && strcmp(ops[op].name, ggml_op_name(op)) != 0)
            return false;
    return true;
}

void report_error(const char *format, ...) {
    char text[640];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ggml_log_callback log = NULL;
    void *user_data = NULL;
    if (ggml_log_get)
        ggml_log_get(&log, &user_data);
    if (log)
        log(GGML_LOG_LEVEL_ERROR, text, user_data);
    else
        fputs(text, stderr);
}

ik_status reserve(temporary *t, size_t size) {
    if (size <= t->size)
        return IK_OK;
    ik_memory_free(t->data);
    *t = (temporary){0};
    TRY(ik_memory_allocate(&t->data, size, 0));
    t->size = size;
    return IK_OK;
}

static bool is_viewable(const node *x) {
    const ik_dtype dtype = dtype_of(x->type);
    if (!dtype || ggml_is_empty(x))
        return false;
    if (dtype == IK_U8)
        return x->nb[0] == ggml_type_size(x->type);
    return (x->nb[0] | x->nb[1] | x->nb[2] | x->nb[3] | x->view_offs) % ik_dtype_size(dtype) == 0;
}

bool supports_op(const node *op) {
    if (!ops[op->op].name)
        return false;
    if (!ops[op->op].handler || ggml_is_empty(op))
        return true;
    /* An op in place must run where its operand was made. Otherwise ggml's scheduler copies the
     * result to its readers before it is written. */
    if (op->view_src && !supports_op(op->view_src))
        return false;
    for (int32_t i = 0; i < GGML_MAX_SRC; i++)
        if (op->src[i] && !is_viewable(op->src[i]))
            return false;
    return is_viewable(op) && ops[op->op].handler->supports(op);
}

static ik_status compute_node(stream *s, const node *op) {
    if (!ops[op->op].name)
        return fail(s, "the backend does not support it");
    if (!ops[op->op].handler || !(op->flags & GGML_TENSOR_FLAG_COMPUTE) || ggml_is_empty(op))
        return IK_OK;
    const bool has_weights = op->op == GGML_OP_MUL_MAT || op->op == GGML_OP_MUL_MAT_ID;
    for (int32_t i = has_weights; i < GGML_MAX_SRC; i++)
        if (op->src[i])
            expose_for_reading(op->src[i]);
    expose_for_writing(op);
    return ops[op->op].handler->compute(s, op);
}

enum ggml_status compute_graph(stream *s, struct ggml_cgraph *graph) {
    s->fault = NULL;
    for (int32_t i = 0; i < ROTARY_TABLES; i++)
        s->tables[i].op = NULL;
    node **nodes = ggml_graph_nodes(graph);
    for (int i = 0, count = ggml_graph_n_nodes(graph); i < count; i++) {
        const ik_status status = compute_node(s, nodes[i]);
        if (status != IK_OK) {
            report_error("isokern: %s \"%s\": %s\n", ggml_op_desc(nodes[i]), nodes[i]->name,
                         s->fault ? s->fault : ik_last_error());
            return status == IK_OUT_OF_MEMORY ? GGML_STATUS_ALLOC_FAILED : GGML_STATUS_FAILED;
        }
    }
    return GGML_STATUS_SUCCESS;
}

void release_stream(stream *s) {
    for (int32_t i = 0; i < TEMPORARIES; i++)
        ik_memory_free(s->temporaries[i].data);
    for (int32_t i = 0; i < ROTARY_TABLES; i++)
        ik_memory_free(s->tables[i].memory.data);
    ik_context_destroy(s->ctx);
}
