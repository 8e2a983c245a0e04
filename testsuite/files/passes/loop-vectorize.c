// RUN: -x c -O2 -march=rv64gcv -S -o - --verify-each --remarks=loop-vectorize --message-format=json
typedef unsigned long size_t;

// CHECK: "function":"bump"{{.*}}"applied"
void bump(int *q, int *p, int *end, int k) {
    while (p < end) *q++ = *p++ + k;
}
// CHECK: "function":"saxpy"{{.*}}"applied"
void saxpy(size_t n, float *factor, float *x, float *y) {
    for (size_t i = 0; i < n; i++) y[i] += *factor * x[i];
}
// CHECK: "function":"sum"{{.*}}"applied"
int sum(unsigned n, int *p) {
    int total = 0;
    while (n--) total += *p++;
    return total;
}
// CHECK: "function":"mixed_counter"{{.*}}"applied"
void mixed_counter(size_t n, int *a, int *b) {
    for (int i = 1; i < n; i++) a[i] = b[i - 1] + b[i] + b[i + 1];
}
// CHECK-NOT: "function":"prefix"{{.*}}"applied"
void prefix(size_t n, int *a) {
    for (size_t i = 1; i < n; i++) a[i] ^= a[i - 1];
}
