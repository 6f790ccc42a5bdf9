/* Contexts: the ISA, threads, allocator and engine that calls use. A context never changes, and
 * any number of threads may share one.
 *
 * An option left at zero takes its variable's value. The default context, which NULL selects, reads
 * the variables at its first use, and any other when it is created. Case and surrounding spaces are
 * ignored, and an empty value counts as unset. A bad value fails the creation, or each call on the
 * default context, with a message that names the variable.
 *
 *     isa       ISOKERN_ISA=scalar|avx2|avx512|neon|auto
 *     threads   ISOKERN_THREADS=n, or else OMP_NUM_THREADS
 *     engine    ISOKERN_REPRODUCIBLE=1|0
 *
 * ISOKERN_VERBOSE=1 applies to every context: each matmul and forward convolution, unless
 * quantized, logs its shapes, engine and kernel to stderr. The library prints nothing else. */
#ifndef ISOKERN_CONTEXT_H
#define ISOKERN_CONTEXT_H

#include <isokern/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IK_MAX_THREADS 1024

typedef struct ik_context ik_context;

typedef enum ik_isa {
    IK_ISA_AUTO = 0, /* the best that the CPU has */
    IK_ISA_SCALAR = 1,
    IK_ISA_AVX2 = 2,   /* with FMA and F16C */
    IK_ISA_AVX512 = 3, /* F, CD, BW, DQ and VL */
    IK_ISA_NEON = 4
} ik_isa;

/* What serves matmul and convolution. Every other op is bit-exact on every engine. */
typedef enum ik_engine {
    /* IK_ENGINE_REPRODUCIBLE, or IK_ENGINE_FASTEST if ISOKERN_REPRODUCIBLE=0. */
    IK_ENGINE_AUTO = 0,
    /* The bits of the scalar reference, on every CPU, thread count and batch. oneDNN serves only
     * large products of u8 by i8, where it is exact. */
    IK_ENGINE_REPRODUCIBLE = 1,
    /* oneDNN at any size, or IK_UNSUPPORTED. It cannot go with the `isa` option. */
    IK_ENGINE_ONEDNN = 2,
    /* oneDNN, whose bits vary, for the large f32 and bf16 work that it may be faster at. With a
     * pinned ISA, or without oneDNN, this is IK_ENGINE_REPRODUCIBLE. */
    IK_ENGINE_FASTEST = 3
} ik_engine;

typedef void ik_task_fn(void *task_data, int32_t index);

/* Calls task(task_data, i) once for each i in [0, count), in any order and on any threads, and
 * returns when all are done. Tasks never wait for each other. count is at most `threads`. */
typedef void ik_parallel_for_fn(void *user_data, int32_t count, ik_task_fn *task, void *task_data);

/* Scratch memory, taken and given back on the calling thread within one call.
 * `allocate` returns NULL on failure. `size` is a multiple of `alignment`. */
typedef void *ik_allocate_fn(void *user_data, size_t size, size_t alignment);
typedef void ik_release_fn(void *user_data, void *memory, size_t size);

/* Set `size` to sizeof(ik_context_options). Zero in any other field means its default. */
typedef struct ik_context_options {
    size_t size;
    ik_isa isa;
    ik_engine engine;
    int32_t threads;                  /* default: the CPUs that the process may use */
    ik_parallel_for_fn *parallel_for; /* default: the library's own pool */
    void *parallel_for_data;
    ik_allocate_fn *allocate; /* default: aligned_alloc; goes together with `release` */
    ik_release_fn *release;
    void *allocator_data;
} ik_context_options;

/* NULL options give the defaults. An ISA that the CPU lacks is IK_UNSUPPORTED. */
IK_API ik_status ik_context_create(ik_context **out, const ik_context_options *options);

/* No call may still be using the context. NULL is ignored. */
IK_API void ik_context_destroy(ik_context *ctx);

/* The settings in force: the ISA, thread count and engine that were chosen, none of them
 * automatic. Set out->size first. To make a context like it that may use oneDNN, reset `isa`. */
IK_API ik_status ik_context_get_options(const ik_context *ctx, ik_context_options *out);

/* Whether this CPU, its operating system and this build can run an ISA. */
IK_API bool ik_isa_supported(ik_isa isa);

/* "auto", "scalar", "avx2", "avx512", "neon" or "unknown". */
IK_API const char *ik_isa_name(ik_isa isa);

/* The reverse of ik_isa_name, ignoring case and surrounding spaces. */
IK_API ik_status ik_isa_from_name(ik_isa *out, const char *name);

#endif
