/* loader LIBRARY: a host that uses OpenMP and forks. Its child then loads, calls and unloads the
 * library a few times, and must be left with one thread. */
#include <dlfcn.h>
#include <isokern/isokern.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void GOMP_parallel(void (*member)(void *), void *data, unsigned threads, unsigned flags);

static void do_nothing(void *data) { (void)data; }

/* The folder has a link from each thread's, beside its own two. */
static long count_threads(void) {
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 ? (long)folder.st_nlink - 2 : -1;
}

static const char *use_library(const char *path) {
    enum { COUNT = 1 << 18 };
    static float x[COUNT], out[COUNT];
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return dlerror();
    __typeof__(ik_unary) *unary;
    *(void **)&unary = dlsym(library, "ik_unary");
    out[COUNT - 1] = 0;
    if (unary(NULL, IK_EXP, IK_DENSE(out, IK_F32, COUNT), IK_DENSE(x, IK_F32, COUNT)) ||
        out[COUNT - 1] != 1)
        return "the call failed";
    if (count_threads() != 2)
        return "no worker started";
    if (dlclose(library) || dlopen(path, RTLD_NOW | RTLD_NOLOAD))
        return "the library stayed loaded";
    while (count_threads() > 1) /* one that has been joined may still be listed */
        usleep(1000);
    return NULL;
}

int main(int argc, char **argv) {
    GOMP_parallel(do_nothing, NULL, 2, 0);
    const pid_t child = fork();
    if (child == 0) {
        alarm(120); /* a hang must end as a failure */
        const char *trouble = argc == 2 ? NULL : "usage: loader LIBRARY";
        for (int i = 0; i < 5 && !trouble; i++)
            trouble = use_library(argv[1]);
        if (trouble)
            fprintf(stderr, "%s\n", trouble);
        _exit(trouble != NULL);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
