#include "drivers/index_check.h"

#include "core/kernels/table.h"
#include "core/rearrange.h"
#include "drivers/parallel.h"
#include "drivers/sequence.h"

/* What a check finds. With neither, each index is its own position. */
enum { SOME_CHANGE = 1, SOME_INVALID = 2 };

typedef struct check_job {
    ik_index_kernels kernels;
    ik_sequence indices;
    int64_t extent;
    uint32_t flags, findings;
} check_job;

static uint32_t check_tile(const check_job *job, int64_t first, int64_t n) {
    _Alignas(IK_CACHE_LINE) int64_t staged[IK_INDEX_TILE], positions[IK_INDEX_TILE];
    const void *indices = ik_sequence_fetch(&job->indices, first, n, staged);
    if (job->extent > 0 && job->kernels.are_positions(indices, n, job->extent))
        return 0;
    /* An empty axis takes sentinels alone, which are what an axis of one position would skip. */
    bool valid = job->kernels.resolve(positions, indices, n, ik_max(job->extent, 1), job->flags);
    for (int64_t i = 0; valid && job->extent == 0 && i < n; i++)
        valid = positions[i] == IK_SKIPPED;
    return valid ? SOME_CHANGE : SOME_INVALID;
}

static void check_range(void *data, ik_share share) {
    check_job *job = data;
    uint32_t findings = 0;
    for (; share.begin < share.end; share.begin += IK_INDEX_TILE)
        findings |= check_tile(job, share.begin, ik_min(IK_INDEX_TILE, share.end - share.begin));
    __atomic_fetch_or(&job->findings, findings, __ATOMIC_RELAXED);
}

static int64_t find_first_invalid(const ik_context *ctx, check_job *job, const ik_view *indices) {
    ik_sequence_of(&job->indices, ctx, indices, IK_IN_ROW_MAJOR_ORDER);
    int64_t first = 0;
    while (check_tile(job, first, ik_min(IK_INDEX_TILE, indices->count - first)) != SOME_INVALID)
        first += IK_INDEX_TILE;
    while (check_tile(job, first, 1) != SOME_INVALID)
        first++;
    return first;
}

void ik_scan_indices(const ik_context *ctx, ik_index_findings *findings, const ik_view *indices,
                     int64_t extent, uint32_t flags) {
    ik_view distinct = *indices;
    ik_view_distinct(&distinct);
    check_job job;
    job.kernels.are_positions = IK_KERNEL(ctx, indexing.index[distinct.dtype].are_positions);
    job.kernels.resolve = IK_KERNEL(ctx, indexing.index[distinct.dtype].resolve);
    job.extent = extent;
    job.flags = flags;
    job.findings = 0;
    ik_sequence_of(&job.indices, ctx, &distinct, IK_IN_MEMORY_ORDER);
    const double total_ns = IK_NS_PER_BYTE * (double)(distinct.count * ik_size_of(distinct.dtype));
    ik_share_work(ctx, total_ns, distinct.count, check_range, &job);
    findings->plain = job.findings == 0;
    findings->valid = !(job.findings & SOME_INVALID);
    if (!findings->valid)
        findings->fault =
            ik_describe_element(ctx, &distinct, find_first_invalid(ctx, &job, &distinct));
}
