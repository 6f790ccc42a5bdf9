/* The Threefry-2x32 block function. */
#include "core/kernels/random.h"

static void encrypt(uint32_t key0, uint32_t key1, uint32_t *word0, uint32_t *word1) {
    const uint32_t keys[] = {key0, key1, key0 ^ key1 ^ IK_THREEFRY_PARITY};
    uint32_t x0 = *word0 + keys[0], x1 = *word1 + keys[1];
    IK_UNROLL
    for (int32_t round = 0; round < IK_THREEFRY_ROUNDS; round++) {
        const int32_t rotation = ik_threefry_rotation(round);
        x0 += x1;
        x1 = (x1 << rotation | x1 >> (32 - rotation)) ^ x0;
        if (round % 4 == 3) {
            const uint32_t injection = round / 4 + 1;
            x0 += keys[injection % 3];
            x1 += keys[(injection + 1) % 3] + injection;
        }
    }
    *word0 = x0;
    *word1 = x1;
}

static void encrypt_counters(const uint32_t key[2], uint32_t counter0, uint32_t counter1, int64_t n,
                             uint32_t *words0, uint32_t *words1) {
    for (int64_t i = 0; i < n; i++) {
        words0[i] = counter0++;
        words1[i] = counter1++;
        encrypt(key[0], key[1], &words0[i], &words1[i]);
    }
}

static void encrypt_each(const uint32_t *keys0, const uint32_t *keys1, int64_t n, uint32_t *words0,
                         uint32_t *words1) {
    for (int64_t i = 0; i < n; i++)
        encrypt(keys0[i], keys1[i], &words0[i], &words1[i]);
}

void INSTALL_KERNELS(ik_random_kernels *table) {
    table->encrypt_counters = encrypt_counters;
    table->encrypt_each = encrypt_each;
}
