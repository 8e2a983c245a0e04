// RUN: -x c -O2 -march=rv64gc_zbb --verify-each --emit=ir -o -
struct packet { long id; unsigned char b[8]; };

// The access to `id` shows that the bytes are aligned.
// CHECK: @joined(
// CHECK-NOT: load i8
// CHECK: load i32
unsigned joined(struct packet *p) {
    p->id = 0;
    return p->b[0] | p->b[1] << 8 | p->b[2] << 16 | (unsigned)p->b[3] << 24;
}

// CHECK: @big_endian(
// CHECK: load i32
// CHECK: bswap
unsigned big_endian(struct packet *p) {
    p->id = 0;
    return (unsigned)p->b[4] << 24 | p->b[5] << 16 | p->b[6] << 8 | p->b[7];
}

// CHECK: @anywhere(
// CHECK-NOT: load i16
unsigned anywhere(unsigned char *b) { return b[0] | b[1] << 8; }

// CHECK: @odd(
// CHECK-NOT: load i16
unsigned odd(struct packet *p) {
    p->id = 0;
    return p->b[1] | p->b[2] << 8;
}

// The wide access on one path says nothing of the other.
// CHECK: @by_alignment(
// CHECK-NOT: load i16
long by_alignment(unsigned char *b) {
    if ((long)b % 8 == 0) return *(long *)b;
    return b[0] | b[1] << 8;
}

// CHECK: @changed_between(
// CHECK-NOT: load i16
unsigned changed_between(struct packet *p, char *q) {
    p->id = 0;
    unsigned low = p->b[0];
    *q = 1;
    return low | p->b[1] << 8;
}

// CHECK: @cut(
// CHECK-NOT: store i8
// CHECK: store i32
void cut(struct packet *p, unsigned x) {
    p->id = 0;
    p->b[0] = x, p->b[1] = x >> 8, p->b[2] = x >> 16, p->b[3] = x >> 24;
}

// CHECK: @constants(
// CHECK: store i16 513
void constants(struct packet *p) {
    p->id = 0;
    p->b[1] = 2, p->b[0] = 1;
}

// CHECK: @read_between(
// CHECK-NOT: store i16
int read_between(struct packet *p, char *q) {
    p->id = 0;
    p->b[0] = 1;
    int seen = *q;
    p->b[1] = 2;
    return seen;
}

// CHECK: @swapped(
// CHECK: bswap i32
unsigned swapped(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }

// CHECK: @shuffled(
// CHECK-NOT: bswap
unsigned shuffled(unsigned x) { return x << 24 | (x & 0xffff00) | x >> 24; }
