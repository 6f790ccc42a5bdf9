/* The case generator. A case is one valid call of a catalogue op: its shapes, parameters and input
 * values, with nothing about where they lie in memory (fixture.h decides that). The tests, the
 * benchmarks and the fuzzer all draw from here. Running out of memory aborts. */
#ifndef IK_CASES_CASE_H
#define IK_CASES_CASE_H

#include "cases/rng.h"
#include "core/catalogue.h"
#include <isokern/isokern.h>

enum { IK_CASE_OPERANDS = 8, IK_CASE_INTEGERS = 96, IK_CASE_REALS = 4 };

/* An op of the catalogue, and one of its dtypes. */
typedef struct ik_typed_op {
    const ik_family *family;
    const ik_op_info *info;
    const struct ik_generator *generator;
    int32_t id; /* the op's number in its family */
    ik_dtype dtype;
} ik_typed_op;

/* Steps through the catalogue, starting from a zeroed op. False at the end. */
bool ik_next_op(ik_typed_op *op);

/* Whether the op's name or its family's matches a shell pattern, in any letter case. */
bool ik_op_matches(const ik_typed_op *op, const char *pattern);

/* Whether oneDNN may serve it. */
bool ik_is_plain_product(const ik_typed_op *op);

/* Its info is NULL if the catalogue has no such op, or the op no such dtype. */
ik_typed_op ik_op_named(const char *name, ik_dtype dtype);

/* What a case's inputs hold. */
typedef enum ik_distribution {
    IK_VALUES_TYPICAL,       /* from the op's domain */
    IK_VALUES_RARE_SPECIALS, /* typical, with about two special values per operand */
    IK_VALUES_WILD,          /* a third each of typical values, special values and random bits */
    IK_VALUES_SPECIALS,      /* the special values in a cycle, which the seed rotates */
    IK_DISTRIBUTION_COUNT
} ik_distribution;

/* The length of that cycle. It is prime, so each value meets each lane; and the second input moves
 * on by one per cycle, so IK_SPECIAL_VALUES^2 elements hold every pair. */
enum { IK_SPECIAL_VALUES = 37 };

/* Everything that determines a case. */
typedef struct ik_case_spec {
    ik_typed_op op;
    /* If false, the op's everyday shape and parameters, scaled so that its kernel's loop (or for a
     * benchmark, its largest operand) has about `size` elements. If true, random ranks, extents,
     * flags and secondary dtypes, with at most a few times `size` elements per operand. */
    bool irregular;
    int64_t size;
    ik_distribution distribution;
    uint64_t seed;
    ik_dtype last_dtype; /* if not 0, the case is drawn as though no later dtype existed */
} ik_case_spec;

typedef enum ik_role { IK_INPUT, IK_OUTPUT, IK_UPDATED /* read and written */ } ik_role;

typedef struct ik_operand {
    ik_role role;
    ik_dtype dtype;
    ik_shape shape;
    double low, high;       /* the domain of typical values; inclusive for integers */
    bool tame;              /* only typical values are valid, as with indices */
    uint64_t constant_axes; /* an input's values repeat along these, so their stride may be 0 */
    void *values;           /* row-major; NULL for an IK_OUTPUT */
} ik_operand;

typedef struct ik_case {
    ik_case_spec spec;
    int32_t count;
    ik_operand operands[IK_CASE_OPERANDS];
    int32_t places[IK_CASE_OPERANDS]; /* of optional operands: the index plus 1, or 0 */
    /* Parameters, which mean what the generator likes. */
    uint32_t flags;
    int32_t integer_count;
    int64_t integers[IK_CASE_INTEGERS];
    double reals[IK_CASE_REALS];
    size_t *query; /* for an op whose options can make it one */
    double flops;  /* if not 0, a benchmark reports these in place of bytes */
} ik_case;

/* How to draw and make the calls of one public function. */
typedef struct ik_generator {
    const char *function;
    /* Adds the operands and parameters that c->spec asks for. */
    void (*draw)(ik_case *c, ik_rng *rng);
    /* `tensors` are the operands, in the order that they were added. */
    ik_status (*call)(const ik_context *ctx, const ik_case *c, const ik_tensor *tensors);
    /* Optional: changes the generated values, say to make the call valid. */
    void (*adjust)(ik_case *c, ik_rng *rng);
} ik_generator;

void ik_case_make(ik_case *c, const ik_case_spec *spec);
void ik_case_free(ik_case *c);

/* The flops of the case, without making its values. */
double ik_spec_flops(const ik_case_spec *spec);

/* For generators. The operand's domain starts as the op's. */
ik_operand *ik_case_add(ik_case *c, ik_role role, ik_dtype dtype, const ik_shape *shape);
void ik_case_add_integer(ik_case *c, int64_t value);

/* For a call with optional operands. This adds one, and notes where it is under its number `which`.
 * The other finds its tensor, or gives NULL. */
ik_operand *ik_case_add_optional(ik_case *c, int32_t which, ik_role role, ik_dtype dtype,
                                 const ik_shape *shape);
const ik_tensor *ik_case_optional(const ik_case *c, const ik_tensor *tensors, int32_t which);

/* A shape of least_ndim to 24 axes and about `size` elements, sometimes with extents of 1 or, if
 * allowed, 0. */
ik_shape ik_draw_shape(ik_rng *rng, int64_t size, int32_t least_ndim, bool may_be_empty);

/* An extent of 1 to `most`, which takes its share of the work that is left. */
int64_t ik_draw_share(ik_rng *rng, int64_t *left, int64_t most);

/* A shape that broadcasts to `full`; often `full` itself. */
ik_shape ik_draw_broadcast(ik_rng *rng, const ik_shape *full);

/* For a secondary operand: one of the choices that the case's spec allows. */
ik_dtype ik_draw_dtype(const ik_case *c, ik_rng *rng, ik_dtype_set choices);

/* For an output of positions: i64, or in an irregular case any dtype that may hold them. */
ik_dtype ik_draw_position_dtype(const ik_case *c, ik_rng *rng);

/* The shape, followed by one more axis or by two. */
ik_shape ik_with_axis(ik_shape shape, int64_t extent);
ik_shape ik_with_matrix(ik_shape batch, int64_t rows, int64_t columns);

int64_t ik_shape_count(const ik_shape *shape);
int64_t ik_operand_bytes(const ik_operand *operand);

/* Like malloc, but never NULL. */
void *ik_must_allocate(int64_t bytes);

#endif
