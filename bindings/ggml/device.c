/* What ggml loads: one device. It poses as a GPU, because llama.cpp then gives it every layer. */
#include "buffer.h"
#include "stream.h"
#include <stdlib.h>

#pragma weak ggml_version

static struct ggml_backend_device device;
static struct ggml_backend_buffer_type buffer_type;

#define NAME "isokern"

/* The backend */

static const char *name_backend(ggml_backend_t backend) {
    (void)backend;
    return NAME;
}

static void free_backend(ggml_backend_t backend) {
    release_stream(backend->context);
    free(backend);
}

static enum ggml_status graph_compute(ggml_backend_t backend, struct ggml_cgraph *graph) {
    return compute_graph(backend->context, graph);
}

/* 0 leaves the choice to isokern. After a failure, the stream keeps the context that it had. */
static void set_threads(ggml_backend_t backend, int threads) {
    stream *s = backend->context;
    const ik_context_options options = {.size = sizeof options,
                                        .engine = IK_ENGINE_REPRODUCIBLE,
                                        .threads =
                                            threads < IK_MAX_THREADS ? threads : IK_MAX_THREADS};
    ik_context *ctx;
    if (s->ctx && threads == s->threads)
        return;
    if (ik_context_create(&ctx, &options) != IK_OK) {
        report_error(NAME ": %s\n", ik_last_error());
        return;
    }
    ik_context_destroy(s->ctx);
    s->ctx = ctx;
    s->threads = threads;
}

static ggml_backend_t init_backend(ggml_backend_dev_t own, const char *parameters) {
    static ggml_guid guid = {0x69, 0x73, 0x6f, 0x6b, 0x65, 0x72, 0x6e, 0x00,
                             0x4d, 0xb1, 0x97, 0x2c, 0x5e, 0x03, 0xaa, 0x18};
    (void)parameters;
    struct instance {
        struct ggml_backend backend;
        stream stream;
    } *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->backend = (struct ggml_backend){
        &guid,
        {.get_name = name_backend, .free = free_backend, .graph_compute = graph_compute},
        own,
        &made->stream};
    set_threads(&made->backend, 0);
    if (made->stream.ctx)
        return &made->backend;
    free(made);
    return NULL;
}

/* The device */

static const char *name_device(ggml_backend_dev_t own) {
    (void)own;
    return NAME;
}

static const char *describe_device(ggml_backend_dev_t own) {
    (void)own;
    return "the CPU, with the same bits on every ISA, thread count and batch";
}

static void get_memory(ggml_backend_dev_t own, size_t *available, size_t *total) {
    (void)own;
    ik_memory_figures figures = {sizeof figures};
    ik_memory_get_figures(&figures); /* zeros tell ggml that there are none */
    *available = figures.available_bytes;
    *total = figures.total_bytes;
}

static enum ggml_backend_dev_type get_type(ggml_backend_dev_t own) {
    (void)own;
    return GGML_BACKEND_DEVICE_TYPE_GPU;
}

static void get_properties(ggml_backend_dev_t own, struct ggml_backend_dev_props *properties) {
    *properties = (struct ggml_backend_dev_props){.name = NAME,
                                                  .description = describe_device(own),
                                                  .type = get_type(own),
                                                  .caps.mmap_support = true};
    get_memory(own, &properties->memory_free, &properties->memory_total);
}

static ggml_backend_buffer_type_t get_buffer_type(ggml_backend_dev_t own) {
    (void)own;
    return &buffer_type;
}

static bool device_supports_op(ggml_backend_dev_t own, const node *op) {
    (void)own;
    return supports_op(op);
}

static bool supports_buffer_type(ggml_backend_dev_t own, ggml_backend_buffer_type_t type) {
    return type->device == own;
}

/* The registry */

static const char *name_registry(ggml_backend_reg_t own) {
    (void)own;
    return NAME;
}

static size_t count_devices(ggml_backend_reg_t own) {
    (void)own;
    return 1;
}

static ggml_backend_dev_t get_device(ggml_backend_reg_t own, size_t index) {
    (void)own, (void)index;
    return &device;
}

static void *find_function(ggml_backend_reg_t own, const char *name) {
    (void)own;
    return strcmp(name, "ggml_backend_set_n_threads") == 0 ? __extension__(void *) set_threads
                                                           : NULL;
}

static struct ggml_backend_reg registry = {GGML_BACKEND_API_VERSION,
                                           {.get_name = name_registry,
                                            .get_device_count = count_devices,
                                            .get_device = get_device,
                                            .get_proc_address = find_function}};

static struct ggml_backend_device device = {{.get_name = name_device,
                                             .get_description = describe_device,
                                             .get_memory = get_memory,
                                             .get_type = get_type,
                                             .get_props = get_properties,
                                             .init_backend = init_backend,
                                             .get_buffer_type = get_buffer_type,
                                             .supports_op = device_supports_op,
                                             .supports_buft = supports_buffer_type},
                                            &registry};

IK_API ggml_backend_reg_t ggml_backend_init(void);

/* Function tables and op numbers move without GGML_BACKEND_API_VERSION rising. */
ggml_backend_reg_t ggml_backend_init(void) {
    const char *version = ggml_version ? ggml_version() : "of an earlier version";
    const bool same_version = strcmp(version, BUILT_FOR_GGML) == 0;
    if (!same_version || !op_numbers_agree()) {
        report_error(NAME ": this backend was built for ggml " BUILT_FOR_GGML
                          ", but the program has ggml %s%s. Build it with "
                          "-DISOKERN_GGML_SOURCE=<the program's llama.cpp tree>.\n",
                     version, same_version ? " with other ops" : "");
        return NULL;
    }
    buffer_type = (struct ggml_backend_buffer_type){buffer_type_interface, &device};
    return &registry;
}
