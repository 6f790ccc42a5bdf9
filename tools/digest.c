#include "commands.h"

#include "cases/digest.h"
#include "platform/features.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int digest_command(int argc, char **argv) {
    next_option(argc, argv, (const struct option[]){{"help", no_argument, NULL, 'h'}, {0}});
    ik_context_options options = default_options();
    options.engine = IK_ENGINE_REPRODUCIBLE;
    ik_context *ctx;
    if (ik_context_create(&ctx, &options) != IK_OK)
        refuse("%s", ik_last_error());
    if (!ik_cpu_runs_fused_sleef)
        fputs("This CPU lacks AVX2 and FMA: families with transcendentals will differ.\n", stderr);

    printf("numerics version %d\n", ik_numerics_version());
    ik_typed_op op = {0};
    for (bool more = ik_next_op(&op); more;) {
        const ik_family *family = op.family;
        uint64_t hash = IK_HASH_START;
        for (; more && op.family == family; more = ik_next_op(&op))
            if (ik_digest_op(ctx, &op, &hash) != IK_OK)
                refuse("%s", ik_last_error());
        printf("%016" PRIx64 " %s\n", hash, family->name);
    }
    ik_context_destroy(ctx);
    return EXIT_SUCCESS;
}
