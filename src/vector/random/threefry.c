/* The Threefry-2x32 block function, one block per lane. */
#include "core/kernels/random.h"
#include "vector/simd.h"

/* A round is three dependent steps, so it takes several vectors at once to fill the pipelines. */
enum { CHAINS = 6 };

_Static_assert(IK_THREEFRY_GROUP % (CHAINS * LANES32) == 0, "the arrays have room for a step");

/* The blocks already hold the first injection of the key. */
IK_INLINE void encrypt(vu32 *x0, vu32 *x1, int32_t chains, vu32 key0, vu32 key1) {
    const vu32 keys[] = {key0, key1, key0 ^ key1 ^ IK_THREEFRY_PARITY};
    IK_UNROLL
    for (int32_t round = 0; round < IK_THREEFRY_ROUNDS; round++) {
        const uint32_t injection = round / 4 + 1;
        IK_UNROLL
        for (int32_t c = 0; c < chains; c++) {
            x0[c] += x1[c];
            x1[c] = vu32_rotate(x1[c], ik_threefry_rotation(round)) ^ x0[c];
            if (round % 4 == 3) {
                x0[c] += keys[injection % 3];
                x1[c] += keys[(injection + 1) % 3] + injection;
            }
        }
    }
}

static void encrypt_counters(const uint32_t key[2], uint32_t counter0, uint32_t counter1, int64_t n,
                             uint32_t *words0, uint32_t *words1) {
    const vu32 key0 = SPLAT(vu32, key[0]), key1 = SPLAT(vu32, key[1]);
    const vu32 gap = key1 - key0 + (counter1 - counter0);
    vu32 next = LANE_NUMBERS(vu32) + counter0 + key0;
    for (int64_t i = 0; i < n; i += CHAINS * LANES32) {
        vu32 x0[CHAINS], x1[CHAINS];
        IK_UNROLL
        for (int32_t c = 0; c < CHAINS; c++, next += (uint32_t)LANES32) {
            x0[c] = next;
            x1[c] = next + gap;
        }
        encrypt(x0, x1, CHAINS, key0, key1);
        IK_UNROLL
        for (int32_t c = 0; c < CHAINS; c++) {
            vec_store(words0 + i + c * LANES32, (vu8)x0[c], VEC_BYTES);
            vec_store(words1 + i + c * LANES32, (vu8)x1[c], VEC_BYTES);
        }
    }
}

static void encrypt_each(const uint32_t *keys0, const uint32_t *keys1, int64_t n, uint32_t *words0,
                         uint32_t *words1) {
    for (int64_t i = 0; i < n; i += LANES32) {
        const vu32 key0 = (vu32)vec_load(keys0 + i, VEC_BYTES);
        const vu32 key1 = (vu32)vec_load(keys1 + i, VEC_BYTES);
        vu32 x0 = (vu32)vec_load(words0 + i, VEC_BYTES) + key0;
        vu32 x1 = (vu32)vec_load(words1 + i, VEC_BYTES) + key1;
        encrypt(&x0, &x1, 1, key0, key1);
        vec_store(words0 + i, (vu8)x0, VEC_BYTES);
        vec_store(words1 + i, (vu8)x1, VEC_BYTES);
    }
}

void INSTALL_KERNELS(ik_random_kernels *table) {
    table->encrypt_counters = encrypt_counters;
    table->encrypt_each = encrypt_each;
}
