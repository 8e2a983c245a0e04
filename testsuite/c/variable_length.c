// Variable-length arrays: their sizes, when those are computed, and that their memory is given back.
#include <alloca.h>
#include <stdint.h>
#include <stdio.h>

static int trace(int n, int m[*][*]);
static int trace(int n, int m[n][n]) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += m[i][i];
    return sum + sizeof *m;
}

static int old_style(n, rows) int n; char rows[][n + 1]; { return rows[1] - rows[0]; }

static void *volatile seen;

// Each way out of a scope frees its array, or the stack would overflow.
static long churn(int n) {
    long rounds = 0;
again:;
    for (int i = 0; i < 100; i++) {
        char outer[n];
        seen = outer;
        {
            char inner[n];
            seen = inner;
            if (i % 2)
                continue;
        }
        if (i == 50)
            break;
    }
    char last[n];
    seen = last;
    if (++rounds < 100)
        goto again;
    return rounds;
}

int main(void) {
    int n = 3;
    typedef int row[n++];
    row m[n - 1];
    n = 100;
    for (int i = 0; i < 9; i++)
        m[i / 3][i % 3] = i;
    printf("%zu %zu %d\n", sizeof(row), sizeof m, trace(3, m));

    row *p = m;
    p++;
    printf("%d %td %d\n", (*p)[1], &m[2] - m, ((int(*)[n / 50])m)[2][1]);
    size_t size = sizeof *p++;
    printf("%zu %td %zu\n", size, p - m, sizeof(char[n][2]));
    __typeof__(m) twin;
    printf("%zu %d\n", sizeof twin, old_style(4, (void *)m));

    _Alignas(64) char aligned[n], fixed[3];
    char *more = alloca(n);
    more[n - 1] = 1;
    seen = aligned;
    printf("%d", (int)((uintptr_t)seen % 64));
    seen = fixed;
    printf(" %d %ld\n", (int)((uintptr_t)seen % 64), churn(1 << 20));
}
