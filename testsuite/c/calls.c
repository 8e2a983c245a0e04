// Aggregates as arguments and results, further arguments, and functions without prototypes.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct empty {};
struct odd { char c[7]; };
struct mixed { float f; short s; };
struct pair { double x, y; };
struct text { const char *start; int length; };
struct large { long a[5]; };

static struct odd reversed(struct empty e, struct odd in) {
    struct odd out;
    for (int i = 0; i < 7; i++)
        out.c[i] = in.c[6 - i];
    return out;
}
static struct mixed halved(struct mixed m) { return (struct mixed){m.f / 2, m.s / 2}; }
static struct text rest(struct text t) { return t.start++, t.length--, t; }
static struct large shifted(struct large l) {
    struct large out = {l.a[4], l.a[0]};
    l.a[0] = 0;
    return out;
}
static struct pair crowded(struct pair a, struct pair b, struct pair c, double d, struct pair e, float f) {
    return (struct pair){a.x + b.y + c.x + d, e.x * e.y + f};
}

static void print(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    for (; *kinds; kinds++)
        switch (*kinds) {
        case 'i': printf("%d ", va_arg(list, int)); break;
        case 'd': printf("%g ", va_arg(list, double)); break;
        case 'q': printf("%Lg ", va_arg(list, long double)); break;
        case 'p': printf("%g ", va_arg(list, struct pair).y); break;
        case 'o': printf("%.7s ", va_arg(list, struct odd).c); break;
        case 'l': printf("%ld ", va_arg(list, struct large).a[1]); break;
        }
    vprintf("and first %d\n", again);
    va_end(again), va_end(list);
}

static double old();
static int narrow(char);
static int narrow(c) char c; { return c; }

typedef union { int *i; long *l; } either __attribute__((transparent_union));
static int first(either e) { return *e.i; }

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
static int (*choose(void))(const void *, const void *) { return ***descending; }

int main(void) {
    struct odd odd = reversed((struct empty){}, (struct odd){"abcdefg"});
    struct mixed mixed = halved((struct mixed){3, -10});
    struct large large = {{1, 2, 3, 4, 5}};
    large = shifted(shifted(large));
    struct pair p = {1, 2}, q = crowded(p, p, p, 3, (struct pair){4, 5}, 6);
    printf("%.7s %g %d %s %ld\n", odd.c, mixed.f, mixed.s, rest(rest((struct text){"text", 4})).start, large.a[1]);
    printf("%g %g %g\n", q.x, q.y, (mixed.s < 0 ? p : q).y);
    void (*indirect)(const char *, ...) = print;
    indirect("iqdpoliqq", (short)-1, 2.5L, 3.5f, q, odd, large, 7, 8.5L, 9.5L);
    int numbers[] = {2, 9, 4};
    qsort(numbers, 3, sizeof(int), choose());
    printf("%g %d %d %ld\n", old(300, 1.5f, "x"), narrow(321), first(numbers), ldiv(17, 5).rem);
}

static double old(c, f, s) float f; unsigned char c; char *s; { return c + f + *s; }
