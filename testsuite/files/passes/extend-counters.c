// RUN: -x c -O2 --verify-each --print-after=extend-counters -o /dev/null

// The test of the loop keeps this counter from wrapping.
// CHECK: @proved(
// CHECK-NOT: wraps
// CHECK: phi i64
void proved(float *a, int n) {
    for (int i = 0; i < n; i++) a[i] *= 2;
}

// CHECK: @proved_unsigned(
// CHECK-NOT: wraps
// CHECK: phi i64
void proved_unsigned(char *a, unsigned from, unsigned to) {
    for (unsigned i = from; i < to; i++) a[i]++;
}

// CHECK: @tested(
// CHECK: fits
// CHECK: phi i64
// CHECK: wraps
void tested(float *a, float *b, int k, int n) {
    for (int i = 0; i < n; i++) a[k + i] = b[k + i + 1] + b[3 * i - k];
}

// Nothing bounds the iterations, so nothing can be tested.
// CHECK: @unbounded(
// CHECK-NOT: phi i64
int unbounded(char *a, char *b, unsigned i) {
    while (a[i] == b[i + 1]) i++;
    return i;
}

// The subscript does not move steadily.
// CHECK: @ring(
// CHECK-NOT: phi i64
void ring(char *a, unsigned i, unsigned mask, int n) {
    for (; n > 0; n--, i++) a[i & mask] = a[(i + 1) & mask];
}

// CHECK: @neighbours(
// CHECK: fits
int neighbours(char *a, unsigned i) {
    return a[i] + a[i + 1] * a[i + 2] - a[i + 3] * a[i + 4] + a[i + 5];
}

// Two are not worth a test.
// CHECK: @pair(
// CHECK-NOT: fits
// CHECK: add i32
int pair(char *a, unsigned i) { return a[i] + a[i + 1]; }

// Nor is a subscript that cannot wrap.
// CHECK: @small(
// CHECK-NOT: fits
// CHECK: elem %a
int small(int *a, unsigned short i) { return a[i] + a[i + 1]; }
