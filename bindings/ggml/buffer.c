#include "buffer.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A tensor's `extra`. It outlives the tensor, which ggml may free before the buffer. */
typedef struct weight {
    struct weight *next;
    char *data;
    node layout;
    bool is_released; /* its pages have gone back */
    int64_t count;    /* 0 if it is not to be packed */
    ik_packed *matrices[];
} weight;

typedef struct memory {
    char *data;
    size_t mapped;
    pthread_mutex_t lock; /* several of llama.cpp's contexts may run one model at once */
    weight *weights;
    struct ggml_backend_buffer_type type; /* its own, whose context is the buffer */
} memory;

static node *root_of(const node *x) { return x->view_src ? x->view_src : (node *)x; }

static void restore_pages(weight *w) {
    for (int64_t i = 0; w->is_released && i < w->count; i++) {
        const ik_tensor *matrix = MATRIX(&w->layout, w->data + i * w->layout.nb[2]);
        if (is_blocks(&w->layout) ? ik_ggml_unpack(NULL, matrix, w->matrices[i], NULL)
                                  : ik_unpack_matrix(NULL, matrix, w->matrices[i]))
            GGML_ABORT("%s", ik_last_error()); /* ggml gives its copies no way to fail */
    }
    w->is_released = false;
}

static void drop_matrices(weight *w) {
    for (; w->count > 0; w->count--)
        ik_packed_destroy(w->matrices[w->count - 1]);
}

static void release_pages(weight *w) {
    const uintptr_t page = sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)w->data % page;
    const size_t bytes = ggml_nbytes(&w->layout);
    const size_t whole = bytes > skipped ? (bytes - skipped) / page * page : 0;
    munlock(w->data + skipped, whole); /* llama.cpp may have locked them */
    madvise(w->data + skipped, whole, MADV_DONTNEED);
    w->is_released = true;
}

static weight *add_weight(memory *m, node *x, int64_t room) {
    weight *w = malloc(sizeof *w + room * sizeof(ik_packed *));
    if (!w)
        GGML_ABORT("isokern is out of memory");
    *w = (weight){m->weights, x->data, *x};
    return x->extra = m->weights = w;
}

static ik_status pack(const ik_context *ctx, memory *m, node *x) {
    weight *w = add_weight(m, x, x->ne[2] * x->ne[3]);
    for (; w->count < x->ne[2] * x->ne[3]; w->count++) {
        const ik_tensor *matrix = MATRIX(x, address_in(x, 0, w->count, 0));
        ik_packed **to = &w->matrices[w->count];
        const ik_status status = is_blocks(x) ? ik_pack_ggml(ctx, to, matrix, format_of(x))
                                              : ik_pack_matrix(ctx, to, matrix);
        if (status != IK_OK) {
            drop_matrices(w);
            return status;
        }
    }
    release_pages(w);
    return IK_OK;
}

static void free_buffer(ggml_backend_buffer_t buffer);

/* Locks and returns the memory of a weight of ours; NULL for any other tensor. */
static memory *lock_weight(const node *root) {
    ggml_backend_buffer_t buffer = root->buffer;
    if (!buffer || buffer->iface.free_buffer != free_buffer ||
        buffer->usage != GGML_BACKEND_BUFFER_USAGE_WEIGHTS)
        return NULL;
    memory *m = buffer->context;
    pthread_mutex_lock(&m->lock);
    return m;
}

ik_status find_packed(const ik_context *ctx, const node *x, ik_packed *const **matrices) {
    *matrices = NULL;
    memory *m =
        x->view_src || x->op != GGML_OP_NONE || !ggml_is_contiguous(x) ? NULL : lock_weight(x);
    if (!m) {
        expose_for_reading(x);
        return IK_OK;
    }
    const ik_status status = x->extra ? IK_OK : pack(ctx, m, (node *)x);
    const weight *w = x->extra;
    *matrices = w->count > 0 ? w->matrices : NULL;
    pthread_mutex_unlock(&m->lock);
    return status;
}

/* A weight that is exposed once stays so, because another thread may be reading it. */
static void expose(const node *x, bool will_change) {
    node *root = root_of(x);
    memory *m = lock_weight(root);
    if (!m)
        return;
    weight *w = root->extra ? root->extra : add_weight(m, root, 0);
    restore_pages(w);
    if (will_change)
        drop_matrices(w);
    pthread_mutex_unlock(&m->lock);
}

void expose_for_reading(const node *x) { expose(x, false); }
void expose_for_writing(const node *x) { expose(x, true); }

/* ggml's own copies leave a weight that is not yet packed free to be so. */
static bool is_known(const node *x) { return root_of(x)->extra != NULL; }

static void set_tensor(ggml_backend_buffer_t buffer, node *x, const void *data, size_t offset,
                       size_t size) {
    (void)buffer;
    if (is_known(x))
        expose_for_writing(x);
    memcpy((char *)x->data + offset, data, size);
}

static void get_tensor(ggml_backend_buffer_t buffer, const node *x, void *data, size_t offset,
                       size_t size) {
    memory *m = buffer->context;
    pthread_mutex_lock(&m->lock); /* or a first product could release the pages meanwhile */
    if (is_known(x))
        restore_pages(root_of(x)->extra);
    memcpy(data, (const char *)x->data + offset, size);
    pthread_mutex_unlock(&m->lock);
}

static void clear(ggml_backend_buffer_t buffer, uint8_t value) {
    memory *m = buffer->context;
    for (weight *w = m->weights; w; w = w->next) {
        drop_matrices(w);
        w->is_released = false;
    }
    memset(m->data, value, buffer->size);
}

static void *get_base(ggml_backend_buffer_t buffer) { return ((memory *)buffer->context)->data; }

static void free_buffer(ggml_backend_buffer_t buffer) {
    memory *m = buffer->context;
    while (m->weights) {
        weight *w = m->weights;
        m->weights = w->next;
        drop_matrices(w);
        free(w);
    }
    pthread_mutex_destroy(&m->lock);
    munmap(m->data, m->mapped);
    free(m);
}

/* ggml's CPU backend must be able to write a cache in place, with the ops that are left to it. But
 * it must not read weights, whose pages may be gone. */
static bool is_host(ggml_backend_buffer_type_t type) {
    ggml_backend_buffer_t buffer = type->context;
    return buffer && buffer->usage != GGML_BACKEND_BUFFER_USAGE_WEIGHTS;
}

static ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t type, size_t size) {
    static const struct ggml_backend_buffer_i interface = {.free_buffer = free_buffer,
                                                           .get_base = get_base,
                                                           .set_tensor = set_tensor,
                                                           .get_tensor = get_tensor,
                                                           .clear = clear};
    memory *m = malloc(sizeof *m);
    char *data =
        m ? mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
          : MAP_FAILED;
    if (data == MAP_FAILED) {
        free(m);
        return NULL;
    }
    *m = (memory){data, size + 1, PTHREAD_MUTEX_INITIALIZER, .type = *type};
    return m->type.context = ggml_backend_buffer_init(&m->type, interface, m, size);
}

static const char *get_name(ggml_backend_buffer_type_t type) {
    (void)type;
    return "isokern";
}

static size_t get_alignment(ggml_backend_buffer_type_t type) {
    (void)type;
    return IK_MEMORY_ALIGNMENT;
}

const struct ggml_backend_buffer_type_i buffer_type_interface = {.get_name = get_name,
                                                                 .alloc_buffer = allocate,
                                                                 .get_alignment = get_alignment,
                                                                 .is_host = is_host};
