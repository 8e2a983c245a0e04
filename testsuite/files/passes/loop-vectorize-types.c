// RUN: -x c -O2 -march=rv64gcv -mtune=x60 -S -o - --verify-each
typedef unsigned char byte;

// What is cut to a byte is computed in bytes.
// CHECK: blend:
// CHECK: vsetvli {{.*}}, e8, m
// CHECK-NOT: e32
// CHECK: vse8.v
void blend(int n, byte *restrict to, byte *a, byte *b) {
    for (int i = 0; i < n; i++) to[i] = a[i] * 3 + (b[i] ^ 5);
}
// A shift to the right needs the carry.
// CHECK: average:
// CHECK: vzext.vf4
// CHECK: vnsrl.wi
// CHECK: vse8.v
void average(int n, byte *restrict to, byte *a, byte *b) {
    for (int i = 0; i < n; i++) to[i] = (a[i] + b[i]) >> 1;
}
// CHECK: threshold:
// CHECK-NOT: vzext
// CHECK: vmsgtu.vx
void threshold(int n, byte *a) {
    for (int i = 0; i < n; i++) if (a[i] > 200) a[i] = 255;
}
// The bound may not fit in a byte.
// CHECK: signed_threshold:
// CHECK: vsext.vf4
void signed_threshold(int n, signed char *a, int k) {
    for (int i = 0; i < n; i++) if (a[i] > k) a[i] = 0;
}
// CHECK: brightest:
// CHECK: vmax.vv
// CHECK: vredmax.vs
byte brightest(int n, byte *a) {
    byte most = 0;
    for (int i = 0; i < n; i++) if (a[i] > most) most = a[i];
    return most;
}
// CHECK: checksum:
// CHECK: vle16.v
// CHECK: vredxor.vs
unsigned short checksum(int n, unsigned short *a) {
    unsigned short bits = 0;
    for (int i = 0; i < n; i++) bits ^= a[i];
    return bits;
}
// A sum that wraps at each step is cut once, at the end.
// CHECK: byte_sum:
// CHECK: vredsum.vs
// CHECK: 255
byte byte_sum(int n, byte *a) {
    byte sum = 0;
    for (int i = 0; i < n; i++) sum += a[i];
    return sum;
}
// Here the last term is not cut.
// CHECK: uncut_sum:
// CHECK-NOT: vsetvli
int uncut_sum(int n, byte *a) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum = (sum & 255) + a[i];
    return sum;
}
// CHECK: energy:
// CHECK: vle16.v
// CHECK: vsext
// CHECK: vredsum.vs
long energy(int n, short *a) {
    long sum = 0;
    for (int i = 0; i < n; i++) if (a[i] > 0) sum += (long)a[i] * a[i];
    return sum;
}
// CHECK: daxpy:
// CHECK: vfwcvt.f.f.v
// CHECK: vfmul.vf
// CHECK: vse64.v
void daxpy(long n, double k, float *x, double *restrict y) {
    for (long i = 0; i < n; i++) y[i] += k * x[i];
}
// CHECK: quantise:
// CHECK: vle64.v
// CHECK: vfncvt.x.f.w
// CHECK: vse16.v
void quantise(int n, short *restrict to, double *x) {
    for (int i = 0; i < n; i++) to[i] = (int)(x[i] * x[i] * 100 + 0.5);
}
// The distance is that of two windows on one array.
// CHECK: echo:
// CHECK: vse16.v
void echo(int n, int delay, short *a) {
    for (int i = 0; i < n; i++) a[i + delay] += a[i];
}
// Lanes hold no addresses.
// CHECK: follow:
// CHECK-NOT: vsetvli
void follow(int n, int *restrict to, int **from) {
    for (int i = 0; i < n; i++) to[i] = *from[i];
}
