// RUN: -x c -O2 --verify-each --emit=ir
void *malloc(unsigned long), free(void *), *realloc(void *, unsigned long), keep(void *), use(long);
struct pair { long a, b; struct pair *next; };
#define APART __attribute__((noinline)) static

APART long sum(struct pair *p) { return p->a + p->b; }
APART void release(struct pair *p) { free(p); }
APART void pass_on(struct pair *p, int n) { n ? pass_on(p, n - 1) : keep(p); }

// CHECK: @scalars(
// CHECK-NOT: alloc
// CHECK-NOT: @free
// CHECK: ret i64
long scalars(long x, long n) {
    for (; n > 0; n--) {
        struct pair *p = malloc(sizeof *p);
        if (!p) return -1;
        p->a = x, p->b = n, x = p->a * p->b;
        free(p);
    }
    return x;
}

// CHECK: @lent(
// CHECK: alloca [3 x i64]
// CHECK-NOT: @free
// CHECK: ret i64
long lent(long x) {
    struct pair *p = malloc(sizeof *p);
    p->a = p->b = x, x = sum(p);
    return free(p), x;
}

// CHECK: @freed_by_callee(
// CHECK: @malloc
void freed_by_callee(void) { release(malloc(24)); }

// CHECK: @kept_at_depth(
// CHECK: @malloc
void kept_at_depth(int n) { pass_on(malloc(24), n); }

// CHECK: @regrown(
// CHECK: @malloc
void regrown(void) { keep(realloc(malloc(8), 64)); }

// Two objects of one call are alive at once.
// CHECK: @carried(
// CHECK: @malloc
void carried(struct pair *last, long n) {
    for (; n > 0; n--) {
        struct pair *p = malloc(sizeof *p);
        p->a = p->b = n;
        use(sum(last) - sum(p));
        last = p;
    }
}

// CHECK: @large(
// CHECK: @malloc
long large(long x) {
    struct pair *p = malloc(4000);
    return p->a = p->b = x, sum(p);
}

// With a local that is lent, this recursion would need stack.
// CHECK: @ping(
// CHECK: @malloc
long pong(long, long);
__attribute__((noinline)) long ping(long n, long x) {
    struct pair *p = malloc(sizeof *p);
    p->a = n, p->b = x, x = sum(p);
    return free(p), n ? pong(n - 1, x) : x;
}
__attribute__((noinline)) long pong(long n, long x) { return ping(n, x ^ 1); }
