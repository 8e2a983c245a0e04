// RUN: -x c -O2 -S -o - --verify-each --remarks=loop-normalize --message-format=json
typedef unsigned long size_t;
int grid[64][64];
void print(int);

// CHECK: "function":"known_counts"{{.*}}"normalised"
void known_counts(int *a) {
    for (size_t i = 0; i < 40; i++) a[i] += 1;
}
// CHECK: "function":"known_rows"{{.*}}"normalised"
void known_rows(void) {
    for (int j = 0; j < 64; j++)
        for (int i = 0; i < 64; i++) grid[i][j] = i;
}
// The columns may run past their rows.
// CHECK: "function":"unknown_rows"{{.*}}behind a test
void unknown_rows(int n) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) grid[i][j] = i;
}
// CHECK: "function":"downwards"{{.*}}behind a test
void downwards(unsigned n, double *a, double *x) {
    for (unsigned i = n; i-- > 0;)
        for (unsigned j = 1; j <= n; j += 3) a[i * n + j] += x[j];
}
// CHECK: "function":"carried_pointer"{{.*}}behind a test
void carried_pointer(long n, short *out, short *row) {
    for (long i = 0; i != n; i++)
        for (short *p = row; p < row + n; p++) *out++ = *p;
}
// No other pass would repay the copy.
// CHECK-NOT: "function":"single"{{.*}}"normalised
void single(size_t n, int *a) {
    for (size_t i = 0; i < n; i++) a[i] += 1;
}
// CHECK-NOT: "function":"triangle"{{.*}}"normalised
void triangle(int n, int *a) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < j; i++) a[i * n + j] = i;
}
// CHECK-NOT: "function":"leaves_early"{{.*}}"normalised
void leaves_early(int *a) {
    for (size_t i = 0; i < 40 && a[i]; i++) a[i] += 1;
}
// CHECK-NOT: "function":"prints"{{.*}}"normalised
void prints(int *a) {
    for (size_t i = 0; i < 40; i++) print(a[i]);
}
// CHECK-NOT: "function":"wraps"{{.*}}"normalised
void wraps(char *a) {
    for (unsigned i = 0; i < 40; i++) a[i - 20] = 1;
}
// CHECK-NOT: "function":"steps_over_its_bound"{{.*}}"normalised
void steps_over_its_bound(int *a) {
    for (size_t i = 0; i != 41; i += 2) a[i] = 1;
}
// CHECK-NOT: "function":"too_wide"{{.*}}"normalised
void too_wide(int *a) {
    for (size_t i = 0; i < 40; i++) a[i * 100000000] = 1;
}
