// RUN: -x c -O2 -march=rv64gc_zbb --verify-each -S -o -

// CHECK: by_constant:
// CHECK: roriw a0, a0, 25
unsigned by_constant(unsigned x) { return x << 7 | x >> 25; }

// CHECK: by_variable:
// CHECK: rol a0, a0, a1
unsigned long by_variable(unsigned long x, int n) { return x << (n & 63) | x >> (-n & 63); }

// CHECK: not_all_bits:
// CHECK-NOT: ror
// CHECK: .size
unsigned not_all_bits(unsigned x) { return x << 7 | x >> 24; }

// By zero, this is not the value.
// CHECK: exclusive:
// CHECK-NOT: rol
// CHECK: .size
unsigned exclusive(unsigned x, int n) { return x << n ^ x >> (-n & 31); }

// CHECK: counts:
// CHECK: cpopw
// CHECK: .size
int counts(unsigned x) { return __builtin_popcount(x); }

// CHECK: unsigned_index:
// CHECK: lwu
// CHECK-NOT: srli
// CHECK: .size
char unsigned_index(char *a, unsigned *i) { return a[*i]; }

// The comparison needs the sign.
// CHECK: compared_index:
// CHECK-NOT: lwu
// CHECK: .size
char compared_index(char *a, unsigned *i, unsigned n) { return *i < n ? a[*i] : 0; }

// CHECK: high_bit:
// CHECK: slli {{.*}}, 43
// CHECK-NOT: lui
// CHECK: .size
void high_bit(int x, int *p) { if (x & 1 << 20) *p = 0; }

// CHECK: is_space:
// CHECK: srl
// CHECK: .size
void is_space(int c, int *p) {
    switch (c) { case 0: case '\t': case '\n': case '\r': case ' ': ++*p; }
}

// CHECK: member:
// CHECK-NOT: addi s{{.*}}, a0,
// CHECK-NOT: sd s1
// CHECK: .size
void use(long *);
void member(long *record) { use(record + 1), use(record + 2), use(record + 3), use(record + 1), *record = 0; }
