#include "promotion.h"

#include <algorithm>

namespace {

constexpr uint32_t bit(ik_dtype dtype) { return 1u << dtype; }

// The order in which NumPy tries the loops of a ufunc.
constexpr ik_dtype CANDIDATES[] = {IK_BOOL, IK_I8,  IK_U8,  IK_I16,    IK_U16,    IK_I32,
                                   IK_U32,  IK_I64, IK_U64, IK_F8E4M3, IK_F8E5M2, IK_BF16,
                                   IK_F16,  IK_F32, IK_F64, IK_C64,    IK_C128};

// A result has one of these only if an operand does.
constexpr uint32_t NOT_NUMPYS = bit(IK_F8E4M3) | bit(IK_F8E5M2) | bit(IK_BF16);

// What a Python number is on its own, by Kind.
constexpr ik_dtype DEFAULTS[] = {IK_BOOL, IK_I64, IK_F64, IK_C128};

bool holds_all(ik_dtype dtype, uint32_t sources) {
    for (; sources; sources &= sources - 1)
        if (!ik_can_convert(static_cast<ik_dtype>(__builtin_ctz(sources)), dtype))
            return false;
    return true;
}

} // namespace

bool casts_within_kind(ik_dtype from, ik_dtype to) {
    const bool loses_sign = is_signed(from) && kind_of(to) == Kind::integer && !is_signed(to);
    return kind_of(from) <= kind_of(to) && !loses_sign;
}

ik_dtype widened(ik_dtype dtype, nb::handle out) {
    if (out.is_none() || dtype == IK_BOOL)
        return dtype;
    ik_dtype target = Operand(out, Operand::output)->dtype;
    if (!casts_within_kind(dtype, target))
        return dtype; // for Result to refuse
    if (kind_of(target) == Kind::integer)
        return ik_dtype_size(target) > ik_dtype_size(dtype) ? target : dtype;
    if (kind_of(target) == Kind::complex && kind_of(dtype) != Kind::complex)
        target = target == IK_C64 ? IK_F32 : IK_F64;
    Promotion promotion;
    promotion.add(dtype);
    promotion.add(target);
    return promotion.dtype();
}

void Promotion::add(const Operand &operand) {
    if (operand.is_weak())
        weak_kind = std::max(weak_kind, kind_of(operand->dtype));
    else
        add(operand->dtype);
}

void Promotion::add(ik_dtype dtype) {
    array_kind = std::max(array_kind, kind_of(dtype));
    present |= bit(dtype);
}

ik_dtype Promotion::dtype(Kind least) const {
    uint32_t sources = present;
    if (weak_kind > array_kind)
        sources |=
            bit(array_kind == Kind::floating ? IK_C64 : DEFAULTS[static_cast<int>(weak_kind)]);
    if (sources && (sources & (sources - 1)) == 0) {
        const auto only = static_cast<ik_dtype>(__builtin_ctz(sources));
        if (kind_of(only) >= least)
            return only;
    }
    return *std::find_if(std::begin(CANDIDATES), std::end(CANDIDATES), [&](ik_dtype candidate) {
        return kind_of(candidate) >= least && !(bit(candidate) & NOT_NUMPYS & ~present) &&
               holds_all(candidate, sources);
    });
}
