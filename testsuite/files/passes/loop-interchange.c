// RUN: -x c -O2 -S -o - --verify-each --remarks=loop-interchange --message-format=json
typedef unsigned long size_t;

// CHECK: "function":"flat"{{.*}}"applied"
void flat(size_t n, size_t m, double *sums, double *a) {
    for (size_t j = 0; j < m; j++)
        for (size_t i = 0; i < n; i++) sums[j] += a[i * m + j];
}
// CHECK: "function":"longer_rows"{{.*}}"applied"
void longer_rows(int n, int width, float *a) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) a[i * width + j] *= 2;
}
// CHECK: "function":"variable_length"{{.*}}"applied"
void variable_length(int n, int a[n][n]) {
    for (int j = 0; j < n; j++)
        for (int i = 1; i < n; i++) a[i][j] += a[i - 1][j];
}
// CHECK: "function":"distributed"{{.*}}"applied"
void distributed(int n, int *top, int *a, int *b) {
    for (int j = 0; j < n; j++) {
        top[j] = 0;
        for (int i = 0; i < n; i++) a[i * n + j] = b[i * n + j] + 1;
    }
}
// CHECK-NOT: "function":"diagonal"{{.*}}"applied"
void diagonal(int n, int a[n][n]) {
    for (int j = 1; j < n; j++)
        for (int i = 0; i < n - 1; i++) a[i][j] = a[i + 1][j - 1];
}
