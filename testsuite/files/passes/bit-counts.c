// RUN: -x c -O2 --verify-each --emit=ir -o -

// CHECK: @cleared(
// CHECK: popcount i64
int cleared(unsigned long x) {
    int n = 0;
    while (x) x &= x - 1, n++;
    return n;
}

// CHECK: @summed(
// CHECK: popcount i32
long summed(unsigned x) {
    long n = 5;
    for (; x != 0; x >>= 1) n += x & 1;
    return n;
}

// CHECK: @length(
// CHECK: clz i32
int length(unsigned x) {
    int n = 0;
    do n++; while (x >>= 1);
    return n;
}

// A negative number never gets to zero.
// CHECK: @signed_length(
// CHECK-NOT: clz
int signed_length(int x) {
    int n = 0;
    while (x) x >>= 1, n++;
    return n;
}

// CHECK: @with_effect(
// CHECK-NOT: popcount
int with_effect(unsigned x, unsigned *seen) {
    int n = 0;
    while (x) x &= x - 1, seen[n++] = x;
    return n;
}

// CHECK: @reversed(
// CHECK-NOT: clz
unsigned reversed(unsigned x) {
    unsigned y = 0;
    for (; x; x >>= 1) y = 2 * y + (x & 1);
    return y;
}
