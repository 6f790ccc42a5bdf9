/* Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando Research, 2017), from its gzipped IDX files. */
#ifndef DATASET_H
#define DATASET_H

#include <stdint.h>

enum { SIDE = 28, PIXELS = SIDE * SIDE, CLASSES = 10 };

typedef struct dataset {
    int64_t count;
    uint8_t *images, *labels;
} dataset;

/* Reads the first `count` examples of the part "train" or "t10k", or exits with a message. */
dataset read_dataset(const char *folder, const char *part, int64_t count);
void free_dataset(dataset *data);

#endif
