/* Asks for memory in each way, and gives it back. In all it takes far more than there is. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "show.h"

enum { PAGE = 4096, BOTH = PROT_READ | PROT_WRITE, FRESH = MAP_PRIVATE | MAP_ANONYMOUS };

int main(void) {
    int iteration, stale = 0;
    for (iteration = 0; iteration < 150; iteration++) {
        char *volatile block = calloc(40 << 20, 1);
        if (!block) break;
        stale += block[1 << 20]++;
        free(block);
    }
    SHOW(iteration);
    SHOW(stale);
    char *volatile large = malloc(1500 << 20);
    SHOW(large && (large[1499 << 20] = 1));

    char *grown = strdup("kept");
    for (long size = 1 << 17; grown && size < 1 << 27; size *= 2) {
        char *volatile neighbour = malloc(size);
        if ((grown = realloc(grown, size))) grown[size - 1] = 1;
        if (size & 0x5555555) free(neighbour);
    }
    puts(grown);

    char *p = mmap(0, 4 * PAGE, BOTH, FRESH, -1, 0);
    memset(p, 7, 4 * PAGE);
    SHOW(munmap(p + PAGE, PAGE));
    SHOW(munmap(p + 1, PAGE));
    SHOW(mremap(p, PAGE, 2 * PAGE, 0) == p);
    SHOW(p[0] * 10 + p[PAGE]);
    SHOW(mremap(p, 2 * PAGE, 3 * PAGE, 0));
    SHOW(mmap(p + 2 * PAGE, PAGE, BOTH, FRESH | MAP_FIXED, -1, 0) == p + 2 * PAGE);
    SHOW(p[2 * PAGE] * 10 + p[3 * PAGE]);
    SHOW(madvise(p + 3 * PAGE, PAGE, MADV_DONTNEED) + p[3 * PAGE]);
    char *moved = mremap(p, 2 * PAGE, 64 * PAGE, MREMAP_MAYMOVE);
    SHOW(moved != p && moved[0] == 7 && moved[63 * PAGE] == 0);
    SHOW(mremap(moved, 64 * PAGE, PAGE, 0) == moved);
    SHOW(mmap(0, 0, BOTH, FRESH, -1, 0));
    SHOW(mmap(0, -2ul * PAGE, BOTH, FRESH, -1, 0));
    p = mmap(0, PAGE, PROT_NONE, FRESH, -1, 0);
    SHOW(mprotect(p, PAGE, BOTH) + ++p[0]);

    p = sbrk(3 * PAGE);
    p[2 * PAGE] = 1;
    sbrk(-3 * PAGE);
    SHOW(sbrk(3 * PAGE) == p && !p[2 * PAGE]);
}
