/* Trains a network on every ISA to show that the weights come out the same, then trains it for a
 * whole epoch. */
#include "network.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zlib.h>

enum { TRAINING_IMAGES = 60000, TEST_IMAGES = 10000, COMPARED_IMAGES = 3000, SEED = 0 };

static network net;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double time_training(ik_isa isa, int32_t threads, const dataset *data) {
    const ik_context_options options = {sizeof options, isa, IK_ENGINE_REPRODUCIBLE, threads};
    ik_context *ctx;
    must(ik_context_create(&ctx, &options));
    initialise(ctx, &net, SEED);
    const double start = seconds_now();
    for (int64_t first = 0; first < COMPARED_IMAGES; first += BATCH)
        train_batch(ctx, &net, data, first);
    const double seconds = seconds_now() - start;
    ik_context_destroy(ctx);
    return seconds;
}

static void compare_isas(const dataset *data) {
    printf("Training on %d images, in reproducible mode\n\n", COMPARED_IMAGES);
    printf("ISA      threads    time   speed-up   hash of the weights\n");
    double scalar_seconds = 0;
    for (ik_isa isa = IK_ISA_SCALAR; isa <= IK_ISA_NEON; isa++) {
        for (int32_t threads = 1; threads <= 2 && ik_isa_supported(isa); threads++) {
            const double seconds = time_training(isa, threads, data);
            if (scalar_seconds == 0)
                scalar_seconds = seconds;
            printf("%-8s %4d %8.0f ms %8.1fx   %08lx\n", ik_isa_name(isa), threads, 1e3 * seconds,
                   scalar_seconds / seconds, crc32(0, (const Bytef *)&net, sizeof net));
        }
    }
}

static void train_epoch(const dataset *training, const dataset *test) {
    printf("\nTraining on all %d images, on the default context\n", TRAINING_IMAGES);
    initialise(NULL, &net, SEED);
    const double start = seconds_now();
    for (int64_t first = 0; first < TRAINING_IMAGES; first += BATCH) {
        train_batch(NULL, &net, training, first);
        if ((first + BATCH) % (TRAINING_IMAGES / 5) == 0)
            printf("%8ld images, %.2f s\n", first + BATCH, seconds_now() - start);
    }
    int64_t correct = 0;
    for (int64_t first = 0; first < TEST_IMAGES; first += BATCH)
        correct += count_correct(NULL, &net, test, first);
    printf("Test accuracy: %.1f%%\n", 100.0 * (double)correct / TEST_IMAGES);
}

int main(int argc, char **argv) {
    int skip_epoch = 0;
    const struct option options[] = {{"skip-epoch", no_argument, &skip_epoch, 1}, {0}};
    for (int found; (found = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (found == '?') {
            fprintf(stderr, "usage: fashion-mnist [--skip-epoch] [DATA_FOLDER]\n");
            return EXIT_FAILURE;
        }
    }
    const char *folder = optind < argc ? argv[optind] : "/usr/share/datasets/fashion-mnist";
    dataset training = read_dataset(folder, "train", TRAINING_IMAGES);
    dataset test = read_dataset(folder, "t10k", TEST_IMAGES);

    compare_isas(&training);
    if (!skip_epoch)
        train_epoch(&training, &test);
    free_dataset(&training);
    free_dataset(&test);
    return EXIT_SUCCESS;
}
