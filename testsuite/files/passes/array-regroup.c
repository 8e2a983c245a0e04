// RUN: -x c -O2 --verify-each --emit=ir
// The extent that a nest got before its array was known must shrink as the stride grows.
// CHECK: @next.value = global
static int next[100000], value[100000];

int walk(int at) {
    int starts[2], sum = 0;
    for (int k = 0; k < 2; k++) starts[k] = k;
    int start = starts[0];
    for (long i = 0; i < 90000; i++) next[i + start] = (i * 7 + 1) % 90000, value[i + start] = i;
    for (int step = 0; step < 1000000; step++) sum += value[at], at = next[at];
    return sum;
}
