/* A complex number is a value here, as C would have it, so nothing is allocated. */
#include <stdio.h>

typedef struct { int re, im; } Complex;

static Complex plus(Complex a, Complex b) { return (Complex){a.re + b.re, a.im + b.im}; }
static Complex squared(Complex z) { return (Complex){(z.re * z.re - z.im * z.im) / 4096, z.re * z.im / 2048}; }
static int is_near(Complex z) { return z.re * z.re + z.im * z.im < 4 * 4096 * 4096; }

static int is_prime(int n) {
    for (int divisor = 3; divisor * divisor <= n; divisor += 2)
        if (n % divisor == 0) return 0;
    return 1;
}

static int steps(int n) {
    int count = 0;
    for (; n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    return count;
}

static int escape(Complex c) {
    int count = 0;
    for (Complex z = c; count < 100 && is_near(z); count++) z = plus(squared(z), c);
    return count;
}

int main(void) {
    int size, primes = 1, most = 0, area = 0;
    if (scanf("%d", &size) != 1) return 1;
    for (int i = 3; i < 600 * size; i += 2) primes += is_prime(i);
    for (int i = 1; i < 100 * size; i++) {
        int count = steps(i);
        if (most < count) most = count;
    }
    for (int i = 0; i < size * size; i++) area += escape((Complex){i % size * 12288 / size - 8192, i / size * 8192 / size - 4096});
    printf("%d %d %d\n", primes, most, area);
}
