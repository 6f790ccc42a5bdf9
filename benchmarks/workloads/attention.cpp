// Attention, in the shapes of small language models and encoders. The flops are of visible pairs.
#include "workload.h"

namespace bench {
namespace {

struct Heads {
    int64_t of_q, of_kv, queries, keys, size;
    bool causal = false;
    ik_dtype cache = IK_F32;
};

Workload attention(const Heads &h, ik_dtype dtype = IK_F32) {
    const Operand q{dtype, {1, h.of_q, h.queries, h.size}, -2, 2},
        kv{h.cache, {1, h.of_kv, h.keys, h.size}, -2, 2};
    const ik_attention_options options{.size = sizeof options,
                                       .flags = h.causal ? uint32_t{IK_ATTENTION_CAUSAL} : 0};
    const int64_t flops = 4 * q.count() * (h.causal ? (h.keys + 1) / 2 : h.keys);
    return {.name = {"attention", h.cache,
                     text({h.of_q, h.of_kv}) + "_heads_" + text({h.queries, h.keys, h.size}) +
                         (h.causal ? "_causal" : "")},
            .operands = {q, q, kv, kv},
            .call =
                [=](auto *ctx, auto *t) {
                    return ik_attention(ctx, &t[0], nullptr, &t[1], &t[2], &t[3], &options);
                },
            .flops = h.queries > 1 ? flops : 0,
            .parameters = {{"causal", h.causal}},
            .tolerance = dtype == IK_F32 ? 1e-4 : 1e-2};
}

Workload backward(const Heads &h) {
    Workload w = attention(h);
    const ik_attention_options options{.size = sizeof options,
                                       .flags = h.causal ? uint32_t{IK_ATTENTION_CAUSAL} : 0};
    const Operand q = w.operands[1], kv = w.operands[2];
    w.name.op = "attention_backward";
    w.operands = {q, kv, kv, q, q, kv, kv};
    w.call = [=](auto *ctx, auto *t) {
        return ik_attention_backward(ctx, &t[0], &t[1], &t[2], &t[3], &t[4], &t[5], &t[6],
                                     &options);
    };
    w.flops = w.flops * 5 / 2;
    return w;
}

} // namespace

void add_attention(Workloads &list) {
    for (const Heads &h : {Heads{9, 3, 512, 512, 64, true},
                           {9, 3, 2048, 2048, 64, true},
                           {12, 12, 1024, 1024, 64, true},
                           {8, 2, 2048, 2048, 128, true}})
        list.add(attention(h), "attention-prefill");
    for (const Heads &h :
         {Heads{12, 12, 128, 128, 32}, {12, 12, 300, 300, 64}, {6, 6, 1500, 1500, 64}})
        list.add(attention(h), "attention-encoder");
    for (Heads h : {Heads{9, 3, 1, 2048, 64},
                    {12, 12, 1, 1024, 64},
                    {32, 8, 1, 32768, 128},
                    {32, 32, 1, 8192, 128}}) {
        list.add(attention(h), "attention-decode");
        h.cache = IK_F16;
        list.add(attention(h, IK_F16), "attention-decode-f16");
    }
    list.add(attention({1, 1, 1, 131072, 128}));
    list.add(backward({12, 12, 1024, 1024, 64, true}));
}

} // namespace bench
