// RUN: -x c -O2 -S -o - --verify-each --remarks=loop-fuse --message-format=json
typedef unsigned long size_t;

// CHECK: "function":"restricted"{{.*}}"applied"
int restricted(int n, int *restrict a, int *b) {
    int sum = 0;
    for (int i = 0; i < n; i++) a[i] = b[i] + 1;
    for (int i = 0; i < n; i++) sum += a[i] * b[i + 1];
    return sum;
}
// CHECK-NOT: "function":"may_overlap"{{.*}}"applied"
int may_overlap(int n, int *a, int *b) {
    int sum = 0;
    for (int i = 0; i < n; i++) a[i] = b[i] + 1;
    for (int i = 0; i < n; i++) sum += a[i] * b[i + 1];
    return sum;
}
