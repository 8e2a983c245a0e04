/* SysY's arithmetic and runtime in C, for the twins of generated programs. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#if __FLT_EVAL_METHOD__ != 0
#error "the twins need float operations that round to single precision"
#endif

#define WRAP(a, operator, b) ((int)((unsigned)(a) operator (unsigned)(b)))

static int quotient(int a, int b) { return b == 0 ? -1 : b == -1 ? WRAP(0, -, a) : a / b; }
static int modulo(int a, int b) { return b == 0 ? a : b == -1 ? 0 : a % b; }
static int to_int(float x) {
    return !(x < 0x1p31f) ? 2147483647 : x < -0x1p31f ? -2147483647 - 1 : (int)x;
}
/* A call, so that the C compiler draws no conclusion about the sign of a zero. */
static float to_float(int x) { return x; }

static int getint(void) { int x = 0; return scanf("%d", &x) == 1 ? x : 0; }
static float getfloat(void) { float x = 0; return scanf("%a", &x) == 1 ? x : 0; }
static int getarray(void *a) {
    int n = getint();
    for (int i = 0; i < n; i++) ((int *)a)[i] = getint();
    return n;
}
static int getfarray(void *a) {
    int n = getint();
    for (int i = 0; i < n; i++) ((float *)a)[i] = getfloat();
    return n;
}
#define putf printf
static void putint(int x) { printf("%d", x); }
static void putch(int c) { putchar(c); }
static void putfloat(float x) { x == x ? printf("%a", x) : printf("nan"); }
static void putarray(int n, void *a) {
    printf("%d:", n);
    for (int i = 0; i < n; i++) putch(' '), putint(((int *)a)[i]);
    putch('\n');
}
static void putfarray(int n, void *a) {
    printf("%d:", n);
    for (int i = 0; i < n; i++) putch(' '), putfloat(((float *)a)[i]);
    putch('\n');
}

/* One executable holds many twins, and its argument says which to run. */
extern int (*const twins[])(void);
int main(int count, char **arguments) {
    /* A twin runs for milliseconds, so a second of processor time means that it never ends. */
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
    return twins[atoi(arguments[1])]();
}
