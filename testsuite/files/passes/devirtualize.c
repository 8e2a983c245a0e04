// RUN: -x c -O2 --verify-each --print-after=devirtualize -o /dev/null
typedef int Handler(int);
Handler a, b, c, d;
long other_type(long);

// CHECK: @two(
// CHECK-NOT: .call
// CHECK: call i32 @b
// CHECK-NOT: .call
// CHECK: call i32 @a
// CHECK-NOT: .call
int two(unsigned long i) {
    static Handler *const table[] = {a, b, 0, a};
    return table[i](1);
}

// The index may be negative, and the entries lie apart.
// CHECK: @members(
// CHECK: icmp eq i32 {{.*}}, -1
// CHECK-NOT: @d(
// CHECK-NOT: .call
int members(int i) {
    static const struct { Handler *open, *close; } table[] = {{d, a}, {d, b}, {d, b}};
    return (table + 1)[i].close(1);
}

// CHECK: @mostly(
// CHECK: call i32 @b
// CHECK: call i32 @a
// CHECK: .call
int mostly(int i) {
    static Handler *const table[] = {a, a, a, b, b, c, (Handler *)other_type};
    return table[i](1);
}

// CHECK: @evenly(
// CHECK-NOT: call i32 @a
// CHECK: .call
int evenly(int i) {
    static Handler *const table[] = {a, b, c, d};
    return table[i](1);
}

// CHECK: @changing(
// CHECK-NOT: call i32 @a
// CHECK: .call
Handler *handlers[] = {a, a};
int changing(int i) { return handlers[i](1); }
