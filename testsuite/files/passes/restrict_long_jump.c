// RUN: -x c -O2 --emit=ir
void protect(void (*)(void)), check(int);
static int state, other;

// `check` may jump back into `protect`, after which `state` is read.
// CHECK: @work(
// CHECK: store i32 1
// CHECK: @check
__attribute__((noinline)) static void work(int *restrict p, int n) { *p = 1, check(n), *p = 2; }

static void body(void) { work(&other, 1), work(&state, 2); }
int run(void) { return protect(body), state + other; }
