// Switches, computed jumps, statement expressions, cleanups and `setjmp`.
#include <setjmp.h>
#include <stdio.h>

static int ranges(unsigned long value) {
    switch (value) {
    case 0 ... 9: return 1;
    default: value = 0;
    case 1000 ... 100000: return 2 + !value;
    case 1UL << 32: return 4;
    case -1: return 5;
    }
}

static int unsigned_cases(unsigned value) {
    switch (value) {
    case 0x7ffffffe ... 0x80000001: return 1;
    case -1: return 2;
    }
    return 0;
}

static int unrolled(int count) {
    int steps = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
        do {
        case 0: steps++;
        case 2: steps++;
        case 1: steps++;
        } while (--rounds > 0);
    }
    return steps;
}

static int interpret(const char *code) {
    static void *const handlers[] = {&&stop, &&add, &&twice};
    static const int distances[] = {0, &&twice - &&stop};
    int value = 0;
    goto *handlers[*code++ - '0'];
add:
    value++;
    goto *handlers[*code++ - '0'];
twice:
    value *= 2;
    goto *(&&stop + distances[value < 20]);
stop:
    return value;
}

static void release(int *id) {
    printf("[%d]", *id);
    *id = -1;
}
#define GUARD(name, id) __attribute__((cleanup(release))) int name = id

static int cleanups(void) {
    GUARD(outer, 1);
    for (GUARD(i, 10); i < 14; i++) {
        GUARD(inner, i + 10);
        if (i == 10)
            continue;
        if (i == 12)
            goto out;
    }
out:
    outer += ({ GUARD(held, 5); held; });
    return outer;
}

#define FIND(array, wanted) ({                                  \
    __label__ found;                                            \
    __auto_type at = 0u;                                        \
    for (; at < sizeof array / sizeof *array; at++)             \
        if (array[at] == wanted)                                \
            goto found;                                         \
    at = -1;                                                    \
found:                                                          \
    at;                                                         \
})

static jmp_buf escape;
static _Noreturn void fail(int code) { longjmp(escape, code); }

static int early(int n) { return 1 + ({ if (n) return 7; 2; }); }

int main(void) {
    unsigned long probes[] = {9, 10, 1000, 100001, 1UL << 32, (1UL << 32) + 5, -1, 0xffffffff, 0x80000000};
    for (int i = 0; i < 9; i++)
        printf("%d%d ", ranges(probes[i]), unsigned_cases(probes[i]));
    printf("\n%d %d %d\n", unrolled(7), interpret("1112"), interpret("110"));
    printf(" %d\n", cleanups());
    printf("%d %d %d %d\n", FIND(probes, 1000), FIND(probes, 3), early(0), early(1));
    int count = 0;
    printf("%d", count++ ?: 8);
    printf(" %d\n", count++ ?: 8);

    volatile int tries = 0;
    if (setjmp(escape) < 3)
        fail(++tries);
    if (0) {
    inside:
        return tries;
    }
    goto inside;
}
