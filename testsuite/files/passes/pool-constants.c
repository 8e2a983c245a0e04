// RUN: -x c -O2 --verify-each --emit=ir -o -
// CHECK: constant f64 {0.1}
// CHECK-NOT: constant f64

// CHECK: @tenth(
// CHECK: load f64, @.constant
double tenth(double x) { return x * 0.1; }

// CHECK: @same(
// CHECK: load f64, @.constant
double same(double x) { return x + 0.1; }

// CHECK: @short_ones(
// CHECK-NOT: load
double short_ones(double x, long y) { return x * 2.5 + (y & 0x5555555555555555); }
