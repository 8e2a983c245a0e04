// Inline assembly: its constraints, named registers and clobbers.
#include <stdio.h>

static long write_out(const char *text, long length) {
    register long a0 __asm__("a0") = 1, a2 __asm__("a2") = length, a7 __asm__("a7") = 64;
    register const char *a1 __asm__("a1") = text;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

int main(int count, char **words) {
    long written = write_out("direct\n", 7), sum, difference, cells[2] = {5, 6}, *next = cells;
    __asm__("add %0, %2, %3\n\tsub %1, %2, %3" : "=&r"(sum), "=r"(difference) : "r"(written), "r"(count));
    __asm__("addi %[x], %[x], %[by]" : [x] "+r"(*next++) : [by] "I"(-20));
    __asm__("sd %z1, %0" : "=m"(cells[1]) : "rJ"(0));
    unsigned char narrow;
    __asm__("slli %0, %0, 4" : "=r"(narrow) : "0"(0x123));
    float root;
    __asm__("fsqrt.s %0, %1" : "=f"(root) : "f"(count * 6.25f));
    __asm__ volatile("li s1, 0\n\tli t0, 0\n\tfmv.d.x fs0, zero" ::: "s1", "x5", "fs0");
    __asm__("nop");
    __asm__ volatile("" ::: "memory");
    printf("%ld %ld %ld %ld %td %d %g\n", sum, difference, cells[0], cells[1], next - cells, narrow, root);

    struct { unsigned low : 4, high : 4; } fields[2] = {{1, 2}, {3, 4}}, *field = fields;
    __asm__("addi %0, %0, 1" : "+r"(field++->high));
    __asm__("li %0, %1" : "=r"(sum) : "i"(0xfffffff0u));
    printf("%d %d %td %ld\n", fields[0].high, fields[1].high, field - fields, sum);
}
