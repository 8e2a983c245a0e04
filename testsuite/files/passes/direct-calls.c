// RUN: -x c -O2 --verify-each --emit=ir -o -
long outside(long), other(long);
static long twice(long x) { return 2 * x; }
static long (*const fixed[])(long) = { twice, outside };
long (*variable[])(long) = { outside };

// CHECK: @from_table(
// CHECK-NOT: @.call
// CHECK: call i64 @outside(
long from_table(long x) { return fixed[1](fixed[0](x)); }

// CHECK: @from_field(
// CHECK-NOT: call
// CHECK: ret
long from_field(long x) {
    struct { long (*run)(long); } methods = { twice };
    return methods.run(x);
}

// CHECK: @may_change(
// CHECK: @.call
long may_change(long x) { return variable[0](x); }

// CHECK: @chosen(
// CHECK: @.call
long chosen(long x) { return (x ? outside : other)(x); }

// CHECK: @other_types(
// CHECK: @.call
double other_types(double x) { return ((double (*)(double))fixed[1])(x); }
