#include "dataset.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static _Noreturn void give_up(const char *path, const char *problem) {
    fprintf(stderr,
            "%s: %s\nInstall Debian's dataset-fashion-mnist, or name a folder that holds its four "
            ".gz files.\n",
            path, problem);
    exit(EXIT_FAILURE);
}

static void read_exactly(gzFile file, const char *path, void *to, int64_t bytes) {
    if (gzread(file, to, (unsigned)bytes) != bytes)
        give_up(path, "the file is truncated or damaged");
}

static int64_t read_big_endian(gzFile file, const char *path) {
    uint8_t b[4];
    read_exactly(file, path, b, sizeof b);
    return (int64_t)b[0] << 24 | b[1] << 16 | b[2] << 8 | b[3];
}

/* An IDX file starts with a type and rank, then the extents. */
static uint8_t *read_idx(const char *path, int32_t rank, int64_t count) {
    enum { UNSIGNED_BYTES = 0x800 };
    gzFile file = gzopen(path, "rb");
    if (!file)
        give_up(path, strerror(errno));
    if (read_big_endian(file, path) != UNSIGNED_BYTES + rank)
        give_up(path, "this is not the expected kind of IDX file");
    if (read_big_endian(file, path) < count)
        give_up(path, "the file has too few examples");
    int64_t bytes = count;
    for (int32_t axis = 1; axis < rank; axis++, bytes *= SIDE)
        if (read_big_endian(file, path) != SIDE)
            give_up(path, "the images are not 28 x 28");
    uint8_t *data = malloc(bytes);
    if (!data)
        give_up(path, strerror(errno));
    read_exactly(file, path, data, bytes);
    (void)gzgetc(file); /* reaching the end makes zlib test the checksum */
    int error;
    gzerror(file, &error);
    if (gzclose(file) != Z_OK || error != Z_OK)
        give_up(path, "the file is truncated or damaged");
    return data;
}

dataset read_dataset(const char *folder, const char *part, int64_t count) {
    dataset data = {.count = count};
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-images-idx3-ubyte.gz", folder, part);
    data.images = read_idx(path, 3, count);
    snprintf(path, sizeof path, "%s/%s-labels-idx1-ubyte.gz", folder, part);
    data.labels = read_idx(path, 1, count);
    for (int64_t i = 0; i < count; i++)
        if (data.labels[i] >= CLASSES)
            give_up(path, "a label is above 9");
    return data;
}

void free_dataset(dataset *data) {
    free(data->images);
    free(data->labels);
}
