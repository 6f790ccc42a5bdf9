// Matrix products. `linear` and `matmul` are made of these.
#include "kernel.h"

namespace isokern {
namespace {

using namespace at::meta;

void require_products(const Tensor &y, const Tensor &a, const Tensor &b) {
    require(is_float(y.scalar_type()) || y.is_complex(), "floats");
    require(a.dtype() == y.dtype() && b.dtype() == y.dtype(), "one dtype");
}

void product(const Results &y, const Tensor &a, const Tensor &b) {
    require_products(y[0], a, b);
    check(ik_matmul(context(), out(y[0]), in(a), in(b)));
}

void add_product(const Results &y, const Tensor &c, const Tensor &a, const Tensor &b,
                 const Scalar &beta, const Scalar &alpha) {
    require_products(y[0], a, b);
    require(c.dtype() == a.dtype(), "one dtype");
    // As in BLAS, a factor of 0 keeps a NaN out.
    if (alpha.equal(0))
        return beta.equal(0) ? void(y[0].zero_()) : evaluate(y[0], Expr(c) * Expr(beta));
    check(ik_addmm(context(), out(y[0]), in(a), in(b), in(c), Number(alpha, wide(a)),
                   Number(beta, wide(a)), 0));
}

Tensor inner_product(const Tensor &a, const Tensor &b) {
    require(a.dim() == 1 && b.dim() == 1, "vectors");
    const Results y = {empty({}, a.scalar_type())};
    product(y, a, b);
    return y[0];
}

} // namespace

void serve_products() {
    serve("mm", structured<structured_mm>(product));
    serve("bmm", structured<structured_bmm>(product));
    serve("addmm", structured<structured_addmm>(add_product));
    serve("addmv", structured<structured_addmv>(add_product));
    serve("baddbmm", structured<structured_baddbmm>(add_product));
    serve("dot", functional(inner_product));
    serve("vdot",
          functional([](const Tensor &a, const Tensor &b) { return inner_product(a.conj(), b); }));
}

} // namespace isokern
