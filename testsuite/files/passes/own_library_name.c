// RUN: -x c -std=c17 -O2 --emit=ir
// ISO C leaves the first name to the program, and reserves the second.
int bcmp(const void *, const void *, unsigned long), strcmp(const char *, const char *);

// CHECK: @twice(
// CHECK: @bcmp
// CHECK: @bcmp
// CHECK-NOT: call i32 @strcmp
void twice(char *a, char *b) { bcmp(a, b, 1), bcmp(a, b, 1), strcmp(a, b); }
