// RUN: -x c -O2 --verify-each --emit=ir -o -
void sink(int), fill(int *);
#define FOUR(x) x x x x
static void medium(int x) { FOUR(sink(x); sink(x + 1); sink(x + 2);) }
static inline void wanted(int x) { FOUR(sink(x); sink(x + 1); sink(x + 2);) }
__attribute__((noinline)) static void never(int x) { sink(x); }
__attribute__((always_inline)) static void always(int x) { FOUR(FOUR(FOUR(sink(x);))) }
static void on_locals(int *a, int *b) { FOUR(sink(*a); sink(*b); ++*a;) }
void large(int n);
static void step(int n) { if (n) large(n - 1); }

// A small function in a cycle of calls is inlined like any other.
// CHECK: @large(
// CHECK-NOT: @step
// CHECK: call void @large(
void large(int n) { FOUR(FOUR(sink(n);)) step(n); step(n / 2); sink(0); }

// CHECK: @by_advice(
// CHECK: @medium(
// CHECK: @medium(
// CHECK-NOT: @wanted(
// CHECK: @never(
// CHECK-NOT: @always(
void by_advice(int x) {
    medium(x), medium(x + 9), wanted(x), wanted(x + 9), never(x), always(x), always(x + 9);
}

// CHECK: @with_locals(
// CHECK-NOT: @on_locals(
void with_locals(int a, int b) { on_locals(&a, &b); }

// CHECK: @with_pointers(
// CHECK: @on_locals(
void with_pointers(int *a, int *b) { on_locals(a, b), on_locals(b, a); }

// CHECK: @seldom(
// CHECK: @wanted(
void seldom(int x) {
    if (__builtin_expect(x == 1, 0) && __builtin_expect(x + 1 == *(volatile int *)&x, 0)) wanted(x), wanted(2 * x);
}
