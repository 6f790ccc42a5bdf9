/* Elements to keys and back. */
#include "core/kernels/sort.h"
#include "vector/reduce/lanes.h"
#include "vector/typed.h"

#if ELEMENT_BITS == 64
typedef int64_t key;
typedef vi64 vkey;
typedef vu64 vwrapping;
#else
typedef int32_t key;
typedef vi32 vkey;
typedef vu32 vwrapping;
#endif

enum { KEYS = VEC_BYTES / sizeof(key) }; /* in a vector */

/* The elements' bits, sign-extended for a signed integer and else zero-extended. */
IK_INLINE vkey load_bits(const element *from, int64_t n) {
    const vu8 bytes = vec_load(from, n * (int64_t)sizeof(element));
#if ELEMENT_BITS == 8
    return IS_SIGNED ? vi16_widen(vi8_widen((vi8)bytes)) : (vkey)vu16_widen(vu8_widen(bytes));
#elif ELEMENT_BITS == 16
    return IS_SIGNED ? vi16_widen((vi16)bytes) : (vkey)vu16_widen((vu16)bytes);
#else
    return (vkey)bytes;
#endif
}

IK_INLINE void store_bits(element *to, vkey bits, int64_t n) {
#if ELEMENT_BITS == 8
    store_as_bytes(to, (vu32)bits & 0xff, n);
#elif ELEMENT_BITS == 16
    vec_store(to, (vu8)vu32_pack((vu32)bits & 0xffff, (vu32)bits & 0xffff), n * 2);
#else
    vec_store(to, (vu8)bits, n * (int64_t)sizeof(element));
#endif
}

#if IS_FLOAT || IS_BOOL
IK_INLINE vkey negate_where(vkey mask, vkey x) { return (x ^ mask) - mask; }

IK_INLINE vkey keys_of(vkey bits, vkey *lossy) {
    const ik_sign_magnitude format = ik_sign_magnitude_of(DTYPE);
    const vkey magnitude = bits & (key)~format.sign, above = magnitude > (key)format.largest;
    const vkey keys = SELECT(above, SPLAT(vkey, (key)format.largest + 1),
                             negate_where(bits != magnitude, magnitude));
    *lossy |= IS_BOOL ? bits > 1 : above | (bits == (key)format.sign);
    return keys;
}

IK_INLINE vkey bits_of(vkey keys) {
    const vkey negative = keys < 0;
    return negate_where(negative, keys) | (negative & (key)ik_sign_magnitude_of(DTYPE).sign);
}
#else
/* Flipping its top bit makes an unsigned lane compare as a signed one, and undoes itself. */
IK_INLINE vkey bits_of(vkey keys) {
    const vwrapping top = ~(~(vwrapping){0} >> 1);
    return IS_SIGNED || ELEMENT_BITS < 32 ? keys : keys ^ (vkey)top;
}

IK_INLINE vkey keys_of(vkey bits, const vkey *lossy) {
    (void)lossy;
    return bits_of(bits);
}
#endif

static bool encode(void *to, const void *from, int64_t n, bool descending) {
    key *keys = to;
    const element *x = from;
    const key flip = -(key)descending;
    vkey lossy = {0};
    int64_t i = 0;
    for (; i + KEYS <= n; i += KEYS)
        vec_store(keys + i, (vu8)(keys_of(load_bits(x + i, KEYS), &lossy) ^ flip), VEC_BYTES);
    if (i < n)
        vec_store(keys + i, (vu8)(keys_of(load_bits(x + i, n - i), &lossy) ^ flip),
                  (n - i) * (int64_t)sizeof(key));
    return ANY(lossy);
}

static void decode(void *to, const void *from, int64_t n, bool descending) {
    element *out = to;
    const key *keys = from, flip = -(key)descending;
    int64_t i = 0;
    for (; i + KEYS <= n; i += KEYS)
        store_bits(out + i, bits_of((vkey)vec_load(keys + i, VEC_BYTES) ^ flip), KEYS);
    if (i < n)
        store_bits(out + i,
                   bits_of((vkey)vec_load(keys + i, (n - i) * (int64_t)sizeof(key)) ^ flip), n - i);
}

/* Of two keys that are not inverted, the one that comes first. */
IK_INLINE vkey earlier(vkey a, vkey b, bool descending) {
#if ELEMENT_BITS == 64
    return SELECT(descending ? a > b : a < b, a, b);
#else
    return descending ? vi32_max(a, b) : vi32_min(a, b);
#endif
}

/* In each lane, the key that comes first among whole vectors of x. There is at least one. */
#if IS_FLOAT && !IS_NARROW
/* Comparing floats takes half the instructions of making keys. It passes over NaNs, which come
 * first if descending, and otherwise only in a lane that has nothing else. All ones are a NaN. */
IK_INLINE vkey first_of_vectors(const element *x, int64_t n, bool descending) {
    vec first = SPLAT(vec, descending ? -__builtin_inff() : __builtin_inff());
    vkey is_nan = SPLAT(vkey, descending ? 0 : -1), unused = {0};
    IK_UNROLL_BY(4)
    for (int64_t i = 0; i < n; i += KEYS) {
        const vec v = (vec)load_bits(x + i, KEYS);
        first = descending ? TYPED(max)(v, first) : TYPED(min)(v, first);
        is_nan = descending ? is_nan | TYPED(is_nan)(v) : is_nan & TYPED(is_nan)(v);
    }
    return keys_of((vkey)first | is_nan, &unused);
}
#else
IK_INLINE vkey first_of_vectors(const element *x, int64_t n, bool descending) {
    vkey unused = {0}, first = keys_of(load_bits(x, KEYS), &unused);
    IK_UNROLL_BY(4)
    for (int64_t i = KEYS; i < n; i += KEYS) {
        first = earlier(first, keys_of(load_bits(x + i, KEYS), &unused), descending);
    }
    return first;
}
#endif

IK_INLINE key least_key(const element *x, int64_t n, bool descending) {
    const vkey highest = (vkey)(~(vwrapping){0} >> 1), last = descending ? ~highest : highest;
    const int64_t i = n - n % KEYS;
    vkey first = i ? first_of_vectors(x, i, descending) : last, unused = {0};
    if (i < n) {
        const vkey present = (vkey)leading_bytes((n - i) * (int64_t)sizeof(key));
        const vkey tail = keys_of(load_bits(x + i, n - i), &unused);
        first = earlier(first, SELECT(present, tail, first), descending);
    }
    IK_UNROLL
    for (int32_t level = 1; level <= __builtin_ctz(KEYS); level++)
        first = earlier(first, (vkey)second_part((vu8)first, VEC_BYTES >> level), descending);
    return descending ? ~first[0] : first[0];
}

static void least_keys(void *to, const void *from, int64_t n, int64_t chunk, bool descending) {
    key *least = to;
    const element *x = from;
    for (int64_t i = 0; i < n; i += chunk)
        *least++ = descending ? least_key(x + i, ik_min(chunk, n - i), true)
                              : least_key(x + i, ik_min(chunk, n - i), false);
}

void INSTALL_KERNELS(ik_sort_kernels *table) {
    table->encode[DTYPE] = encode;
    table->decode[DTYPE] = decode;
    table->least_keys[DTYPE] = least_keys;
}
