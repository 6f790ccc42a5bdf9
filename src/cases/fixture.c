#include "cases/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GUARD_BYTES = 1 << 16, /* a whole page, whatever the kernel's page size */
    MARGIN_BYTES = 128,    /* watched on an operand's unguarded side: two of the widest vectors */
    PATTERN = 0xff,
};

static void release_arena(ik_arena *arena) {
    if (arena->start)
        munmap(arena->start - GUARD_BYTES, arena->bytes + 2L * GUARD_BYTES);
    *arena = (ik_arena){0};
}

static void reserve_arena(ik_arena *arena, int64_t bytes) {
    if (arena->start && arena->bytes >= bytes)
        return;
    release_arena(arena);
    bytes = ik_round_up(bytes + 1, GUARD_BYTES);
    char *mapping =
        mmap(NULL, bytes + 2L * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE)) {
        perror("cannot map a test case");
        abort();
    }
    *arena = (ik_arena){mapping + GUARD_BYTES, bytes};
    madvise(arena->start, bytes, MADV_HUGEPAGE); /* for benchmarks: NumPy's buffers do too */
}

void ik_fixture_free(ik_fixture *fixture) {
    for (int32_t k = 0; k < IK_CASE_OPERANDS; k++)
        release_arena(&fixture->arenas[k]);
}

/* In bytes: how much memory a layout covers, and where in it element [0, ..., 0] lies. */
typedef struct footprint {
    int64_t span, origin;
} footprint;

static footprint choose_strides(int64_t *strides, const ik_operand *operand, bool scattered,
                                ik_rng *rng) {
    const int32_t ndim = operand->shape.ndim;
    const bool permuted = scattered && ik_rng_one_in(rng, 2);
    int32_t order[IK_MAX_NDIM];
    ik_rng_permutation(rng, order, ndim);
    int64_t stride = scattered && ik_rng_one_in(rng, 6) ? ik_rng_between(rng, 2, 3) : 1;
    int64_t span = 1, origin = 0, paddings = scattered ? 2 : 0;
    for (int32_t i = ndim - 1; i >= 0; i--) {
        const int32_t axis = permuted ? order[i] : i;
        const int64_t extent = ik_max(operand->shape.extents[axis], 1);
        strides[axis] = 0;
        if (scattered && operand->constant_axes >> axis & 1)
            continue;
        const bool reversed = scattered && ik_rng_one_in(rng, 5);
        strides[axis] = reversed ? -stride : stride;
        origin += reversed ? stride * (extent - 1) : 0;
        span += stride * (extent - 1);
        stride *= extent;
        if (ik_rng_one_in(rng, 4) && paddings-- > 0)
            stride += ik_rng_between(rng, 1, ik_min(stride, 5));
    }
    const int64_t size = ik_shape_count(&operand->shape) ? ik_size_of(operand->dtype) : 0;
    return (footprint){span * size, origin * size};
}

typedef enum direction { READ, WRITE, ERASE } direction;

static void move_bytes(char *placed, char *values, int64_t bytes, direction way) {
    if (way == ERASE)
        memset(placed, PATTERN, bytes);
    else
        memcpy(way == WRITE ? placed : values, way == WRITE ? values : placed, bytes);
}

/* Moves the elements between their places and `values`, a dense run at a time. */
static void transfer(const ik_fixture *fixture, const ik_case *c, int32_t k, char *values,
                     direction way) {
    const ik_shape *shape = &c->operands[k].shape;
    const int64_t *strides = fixture->strides[k];
    const int64_t size = ik_size_of(c->operands[k].dtype), count = ik_shape_count(shape);
    int64_t index[IK_MAX_NDIM] = {0}, offset = 0, run = 1;
    int32_t outer = shape->ndim;
    while (outer > 0 && strides[outer - 1] == run)
        run *= shape->extents[--outer];
    for (int64_t done = 0; done < count; done += run) {
        move_bytes((char *)fixture->tensors[k].data + offset * size,
                   values ? values + done * size : NULL, run * size, way);
        for (int32_t axis = outer - 1; axis >= 0; axis--) {
            offset += strides[axis];
            if (++index[axis] < shape->extents[axis])
                break;
            offset -= strides[axis] * index[axis];
            index[axis] = 0;
        }
    }
}

static bool can_coincide(const ik_operand *a, const ik_operand *b) {
    return a->dtype == b->dtype && a->shape.ndim == b->shape.ndim &&
           memcmp(a->shape.extents, b->shape.extents, a->shape.ndim * sizeof(int64_t)) == 0;
}

/* Outputs come first. */
static void choose_sharing(ik_fixture *fixture, const ik_case *c, ik_placement placement,
                           ik_rng *rng) {
    int32_t outputs = 0;
    while (outputs < c->count && c->operands[outputs].role == IK_OUTPUT)
        outputs++;
    fixture->sharer = -1;
    if (placement < IK_IN_PLACE || outputs == 0)
        return;
    fixture->host = (int32_t)ik_rng_between(rng, 0, outputs - 1);
    const int64_t first = ik_rng_between(rng, 0, c->count - 1);
    for (int32_t i = 0; i < c->count && fixture->sharer < 0; i++) {
        const int32_t k = (int32_t)((first + i) % c->count);
        if (c->operands[k].role == IK_INPUT &&
            (placement == IK_OVERLAPPED ||
             can_coincide(&c->operands[fixture->host], &c->operands[k])))
            fixture->sharer = k;
    }
}

/* Returns where in the arena a span starts, and fills the window around it with the pattern. */
static char *open_window(ik_fixture *fixture, int32_t k, int64_t span, bool at_end) {
    ik_arena *arena = &fixture->arenas[k];
    reserve_arena(arena, span + MARGIN_BYTES);
    char *end = arena->start + arena->bytes;
    fixture->windows[k] =
        (ik_arena){at_end ? end - span - MARGIN_BYTES : arena->start, span + MARGIN_BYTES};
    memset(fixture->windows[k].start, PATTERN, fixture->windows[k].bytes);
    return at_end ? end - span : arena->start;
}

void ik_fixture_place(ik_fixture *fixture, const ik_case *c, ik_placement placement,
                      uint64_t seed) {
    ik_rng rng = {seed};
    const bool scattered =
        placement >= IK_SCATTERED && (placement != IK_IN_PLACE || c->spec.irregular);
    choose_sharing(fixture, c, placement, &rng);
    const int32_t sharer = fixture->sharer, host = fixture->host;
    footprint prints[IK_CASE_OPERANDS] = {0};
    for (int32_t k = 0; k < c->count; k++)
        prints[k] = choose_strides(fixture->strides[k], &c->operands[k], scattered, &rng);
    if (sharer >= 0 && placement == IK_IN_PLACE) {
        prints[sharer] = prints[host];
        memcpy(fixture->strides[sharer], fixture->strides[host], sizeof fixture->strides[0]);
    } else if (sharer >= 0) {
        const int64_t shift = 16 * ik_rng_between(&rng, 0, 2);
        prints[sharer].origin += shift;
        prints[host].span = ik_round_up(ik_max(prints[host].span, prints[sharer].span + shift), 16);
    }

    char *starts[IK_CASE_OPERANDS];
    for (int32_t k = 0; k < c->count; k++) {
        const ik_operand *operand = &c->operands[k];
        const bool at_end =
            placement > IK_BEFORE_GUARD ? ik_rng_one_in(&rng, 2) : placement == IK_BEFORE_GUARD;
        starts[k] = k == sharer ? starts[host] : open_window(fixture, k, prints[k].span, at_end);
        fixture->tensors[k] =
            (ik_tensor){starts[k] + prints[k].origin, operand->dtype, operand->shape.ndim,
                        operand->shape.extents, scattered ? fixture->strides[k] : NULL};
        if (operand->values)
            transfer(fixture, c, k, operand->values, WRITE);
    }
}

void *ik_fixture_read(const ik_fixture *fixture, const ik_case *c, int32_t k) {
    char *values = ik_must_allocate(ik_operand_bytes(&c->operands[k]));
    transfer(fixture, c, k, values, READ);
    return values;
}

static bool holds_pattern(ik_arena window) {
    return (uint8_t)window.start[0] == PATTERN &&
           memcmp(window.start, window.start + 1, window.bytes - 1) == 0;
}

ik_outputs ik_fixture_collect(ik_fixture *fixture, const ik_case *c, ik_status status) {
    ik_outputs outputs = {.status = status};
    const bool succeeded = status == IK_OK;
    for (int32_t k = 0; k < c->count; k++) {
        const ik_operand *operand = &c->operands[k];
        const bool may_change = succeeded && (operand->role != IK_INPUT || k == fixture->sharer);
        void *values = ik_fixture_read(fixture, c, k);
        if (operand->values && !may_change)
            outputs.strayed |= memcmp(values, operand->values, ik_operand_bytes(operand)) != 0;
        if (operand->role == IK_INPUT)
            free(values);
        else
            outputs.values[k] = values;
    }
    for (int32_t k = 0; k < c->count; k++)
        if (succeeded || c->operands[k].values)
            transfer(fixture, c, k, NULL, ERASE);
    for (int32_t k = 0; k < c->count; k++)
        outputs.strayed |= k != fixture->sharer && !holds_pattern(fixture->windows[k]);
    return outputs;
}

ik_outputs ik_fixture_run(ik_fixture *fixture, const ik_context *ctx, const ik_case *c,
                          ik_placement placement, uint64_t seed) {
    ik_fixture_place(fixture, c, placement, seed);
    return ik_fixture_collect(fixture, c, c->spec.op.generator->call(ctx, c, fixture->tensors));
}

void ik_outputs_free(ik_outputs *outputs) {
    for (int32_t k = 0; k < IK_CASE_OPERANDS; k++)
        free(outputs->values[k]);
}
