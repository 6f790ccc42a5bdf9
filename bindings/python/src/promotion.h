// NumPy's rules for the dtype in which operands meet.
#pragma once

#include "operand.h"

enum class Kind { boolean, integer, floating, complex };

inline Kind kind_of(ik_dtype dtype) {
    return dtype == IK_BOOL  ? Kind::boolean
           : dtype <= IK_I64 ? Kind::integer
           : dtype <= IK_F64 ? Kind::floating
                             : Kind::complex;
}

inline bool is_signed(ik_dtype dtype) { return dtype >= IK_I8 && dtype <= IK_I64; }

// NumPy's "same_kind" casting, which applies between a result and `out`.
bool casts_within_kind(ik_dtype from, ik_dtype to);

inline bool is_narrow(ik_dtype dtype) { return kind_of(dtype) == Kind::floating && dtype < IK_F32; }

// The dtype in which to accumulate a result of `dtype` that is bound for `out`, which may be None:
// one that loses neither's range nor precision.
ik_dtype widened(ik_dtype dtype, nb::handle out);

class Promotion {
  public:
    Promotion() = default;
    Promotion(const Operand &a, const Operand &b) {
        add(a);
        add(b);
    }
    void add(const Operand &operand);
    void add(ik_dtype dtype);

    // The first dtype, of kind `least` or higher, that holds the values of every operand.
    ik_dtype dtype(Kind least = Kind::boolean) const;

  private:
    uint32_t present = 0; // a bit for each dtype of an array
    Kind array_kind = Kind::boolean, weak_kind = Kind::boolean;
};
