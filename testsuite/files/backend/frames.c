// RUN: -x c -O2 --verify-each -S -o -
long slow(long), *keep(long *);
_Noreturn void die(long);

// The frame is built and dropped around the rare call.
// CHECK: rejoins:
// CHECK-NOT: sp
// CHECK: ret
// CHECK: sd ra
// CHECK: call slow
// CHECK: ld ra
// CHECK: addi sp, sp
// CHECK: .size
long rejoins(long *p, long a, long b) {
    if (__builtin_expect(*p == 0, 0)) *p = slow(a);
    p[1] = a + b, p[2] = a - b, p[3] = a * b, p[4] = a ^ b;
    return *p;
}

// CHECK: never_returns:
// CHECK-NOT: sp
// CHECK: .size
long never_returns(long x) {
    if (x < 0) die(x);
    return x + 1;
}

// The local may be read through the pointer, so the frame stays.
// CHECK: addressed:
// CHECK-NEXT: addi sp, sp, -
// CHECK-NOT: addi sp, sp
// CHECK: ld {{.*}}, 32(a
// CHECK: addi sp, sp
// CHECK: call keep
// CHECK-NOT: addi sp, sp
// CHECK: .size
long addressed(long *p) {
    long local[5];
    if (__builtin_expect(!p, 0)) p = keep(local);
    return p[0] + p[1] * p[2] - p[3] * p[4];
}
