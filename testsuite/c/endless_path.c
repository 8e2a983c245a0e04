/* A path that never returns may change any register. The others may not, though its code is near. */
#include <stdio.h>

__attribute__((noinline)) static int serve(int mode, volatile int *port, int x) {
    if (mode)
        for (int i = 5;; mode ^= i) *port = i, i += x + mode;
    return x + *port;
}

volatile int sink, zero, v[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *volatile port = &sink;

int main(void) {
    int a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7];
    int served = serve(zero, port, v[0]);
    printf("%d %d %d %d %d %d %d %d %d\n", served, a, b, c, d, e, f, g, h);
}
