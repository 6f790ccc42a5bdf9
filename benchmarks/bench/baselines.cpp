// The libraries that isokern links or replaces, called directly on a workload's f32 operands.
#include "bench.h"

#include <cblas.h>
#if IK_WITH_ONEDNN
#include <oneapi/dnnl/dnnl.h>
extern "C" void omp_set_num_threads(int threads);
#endif

extern "C" {
#include "bare/loops.h"
}

namespace bench {
namespace {

float *floats(const ik_tensor &t) { return static_cast<float *>(t.data); }

// One matrix of a batch, as BLAS sees it.
struct Matrix {
    float *data;
    int rows, columns;
    bool transposed;

    Matrix(const ik_tensor &t, int64_t item)
        : data(floats(t) + item * t.strides[0]), rows(static_cast<int>(t.shape[t.ndim - 2])),
          columns(static_cast<int>(t.shape[t.ndim - 1])), transposed(t.strides[t.ndim - 1] != 1) {}
    int pitch() const { return transposed ? rows : columns; }
};

void openblas(Matrix out, Matrix a, Matrix b) {
    const auto order = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
    if (a.rows == 1)
        cblas_sgemv(b.transposed ? CblasColMajor : CblasRowMajor, CblasTrans, b.rows, b.columns, 1,
                    b.data, b.pitch(), a.data, 1, 0, out.data, 1);
    else
        cblas_sgemm(CblasRowMajor, order(a.transposed), order(b.transposed), a.rows, b.columns,
                    b.rows, 1, a.data, a.pitch(), b.data, b.pitch(), 0, out.data, out.pitch());
}

void add_gemm(Workload workload, const char *label, void gemm(Matrix, Matrix, Matrix)) {
    workload.call = [=](auto *, const ik_tensor *t) {
        for (int64_t i = 0; i < (t->ndim == 3 ? t->shape[0] : 1); i++)
            gemm({t[0], i}, {t[1], i}, {t[2], i});
        return IK_OK;
    };
    add(workload, label);
}

void add_sleef(Workload workload, ik_level level, bare_sleef_fn *loop) {
    workload.call = [=](auto *, const ik_tensor *t) {
        loop(floats(t[0]), floats(t[1]), small);
        return IK_OK;
    };
    add(workload, std::string("sleef_") + ik_level_name(level));
}

} // namespace

void add_baselines(const Workload &workload) {
    if (workload.name.dtype != IK_F32)
        return;
    if (workload.name.op == "matmul" && workload.operands[0].shape.size() > 1) {
        openblas_set_num_threads(threads());
        add_gemm(workload, "openblas", openblas);
#if IK_WITH_ONEDNN
        omp_set_num_threads(threads());
        add_gemm(workload, "onednn", [](Matrix out, Matrix a, Matrix b) {
            dnnl_sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', a.rows, b.columns,
                       b.rows, 1, a.data, a.pitch(), b.data, b.pitch(), 0, out.data, out.pitch());
        });
#endif
    }
    IK_FOR_EACH_LEVEL(level) {
        const bare_loops *bare = bare_loops_of(level);
        if (bare && workload.operands[0].count() == small && bare->sleef(workload.name.op.c_str()))
            add_sleef(workload, level, bare->sleef(workload.name.op.c_str()));
    }
}

} // namespace bench
