// RUN: -x c -O2 --remarks=loop-unroll --message-format=json -S -o /dev/null
typedef unsigned char byte;

// Four pointers step in each iteration, which is a large share even of this body.
// CHECK: "function":"planes"{{.*}}"applied"
void planes(byte *to, byte *a, byte *b, byte *c, int *x, int *y, byte *limit, long n) {
    for (long i = 0; i < n; i++, to += 3) {
        int p = a[i], q = b[i], r = c[i];
        to[0] = limit[p + x[r]], to[1] = limit[p + ((x[q] + y[r]) >> 16)], to[2] = limit[p + y[q]];
    }
}

// CHECK: "function":"mixed"{{.*}}"missed"{{.*}}its body is large already
void mixed(unsigned *a, long n) {
#define ROUND(k) (x ^= x >> k, x *= 77 + k, x += x << 3 ^ k)
    for (long i = 0; i < n; i++) {
        unsigned x = a[i];
        ROUND(3), ROUND(5), ROUND(7), ROUND(9), ROUND(11), ROUND(13), ROUND(15);
        a[i] = x;
    }
}
