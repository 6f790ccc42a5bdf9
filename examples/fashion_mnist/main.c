/* Trains a network on every ISA and on the default context, to show that the weights come out the
 * same, then trains it for a whole epoch. */
#include "network.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

enum { TRAINING_IMAGES = 60000, TEST_IMAGES = 10000, COMPARED_IMAGES = 3000, SEED = 0 };

static network net;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Prints one line, and returns the time. */
static double train_briefly(const ik_context *ctx, const char *name, const dataset *data,
                            double scalar_seconds) {
    ik_context_options options = {sizeof options};
    must(ik_context_get_options(ctx, &options));
    initialise(ctx, &net, SEED);
    const double start = seconds_now();
    for (int64_t first = 0; first < COMPARED_IMAGES; first += BATCH)
        train_batch(ctx, &net, data, first);
    const double seconds = seconds_now() - start;
    printf("%-8s %4d %8.0f ms %8.1fx   %08lx\n", name, options.threads, 1e3 * seconds,
           scalar_seconds > 0 ? scalar_seconds / seconds : 1,
           crc32(0, (const Bytef *)&net, sizeof net));
    return seconds;
}

static void compare_contexts(const dataset *data) {
    printf("Training on %d images\n\n", COMPARED_IMAGES);
    printf("context  threads    time   speed-up   hash of the weights\n");
    double scalar_seconds = 0;
    for (ik_isa isa = IK_ISA_SCALAR; strcmp(ik_isa_name(isa), "unknown") != 0; isa++) {
        for (int32_t threads = 1; threads <= 2 && ik_isa_supported(isa); threads++) {
            const ik_context_options options = {sizeof options, .isa = isa, .threads = threads};
            ik_context *ctx;
            must(ik_context_create(&ctx, &options));
            const double seconds = train_briefly(ctx, ik_isa_name(isa), data, scalar_seconds);
            scalar_seconds = scalar_seconds > 0 ? scalar_seconds : seconds;
            ik_context_destroy(ctx);
        }
    }
    train_briefly(NULL, "default", data, scalar_seconds);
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

    compare_contexts(&training);
    if (!skip_epoch)
        train_epoch(&training, &test);
    free_dataset(&training);
    free_dataset(&test);
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
