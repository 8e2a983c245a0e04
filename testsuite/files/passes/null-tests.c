// RUN: -x c -O2 --verify-each --emit=ir -o -
void use(char *);
extern char present[], perhaps[] __attribute__((weak));

// CHECK: @again(
// CHECK: icmp
// CHECK-NOT: icmp
void again(char *p) {
    if (!p) return;
    use(p);
    if (p) use(p);
}

// CHECK: @symbol(
// CHECK-NOT: icmp
int symbol(void) { char *p = present; return p != 0; }

// CHECK: @weak(
// CHECK: icmp
int weak(void) { char *p = perhaps; return p != 0; }

// Nothing is deduced from an access.
// CHECK: @accessed(
// CHECK: icmp
int accessed(char *p) { return *p + (p != 0); }
