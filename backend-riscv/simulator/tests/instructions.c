/* Runs each instruction on awkward and random operands, in each rounding mode, and prints a hash of
 * its results and flags. Any correct RV64GC machine with Zba and Zbb prints the same. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operands.h"

enum { ITERATIONS = 20000 };

static uint64_t hash;

/* Now and then it is not boxed. */
static uint64_t single(void) { return (next() % 50 ? -1ul << 32 : 0) | real(8, 23); }
static uint64_t twice(void) { return real(11, 52); }

/* The operands are in %3 to %5 and in ft1 to ft3, and %6 points to a cell. The result is in %0 or ft0. */
#define TRY(operand, code)                                                                     \
    hash = 0;                                                                                  \
    for (int i = 0; i < ITERATIONS; i++) {                                                     \
        uint64_t result, in_float, control = i % 5 << 5 | i / 5 % 2, cell = integer();         \
        uint64_t a = operand(), b = operand(), c = operand();                                  \
        __asm__ volatile("fmv.d.x ft1, %3; fmv.d.x ft2, %4; fmv.d.x ft3, %5; fmv.d.x ft0, x0;" \
                         "li %0, 0; fscsr %2;" code "; fscsr %2, x0; fmv.x.d %1, ft0"          \
                         : "=&r"(result), "=&r"(in_float), "+&r"(control)                      \
                         : "r"(a), "r"(b), "r"(c), "r"(&cell)                                  \
                         : "ft0", "ft1", "ft2", "ft3", "memory");                              \
        uint64_t seen[] = {result, in_float, control, cell};                                   \
        for (int i = 0; i < 4; i++) hash = (hash ^ hash >> 29 ^ seen[i]) * 0x100000001b3;      \
    }                                                                                          \
    printf("%016lx %s\n", hash, code);

#define UNARY(op) TRY(integer, op " %0, %3")
#define BINARY(op) TRY(integer, op " %0, %3, %4")
#define WITH(op, constant) TRY(integer, op " %0, %3, " #constant)
#define AND_WORD(op) BINARY(op) BINARY(op "w")
#define ATOMIC(op) TRY(integer, op ".w %0, %3, (%6)") TRY(integer, op ".d %0, %3, (%6)")
#define FLOATS(op, operands) TRY(single, op ".s " operands) TRY(twice, op ".d " operands)
#define CONVERT(kind)                                                              \
    FLOATS("fcvt." kind, "%0, ft1") FLOATS("fcvt." kind, "%0, ft1, rtz")           \
    TRY(integer, "fcvt.s." kind " ft0, %3") TRY(integer, "fcvt.d." kind " ft0, %3")

static void integers(void) {
    AND_WORD("add") AND_WORD("sub") AND_WORD("sll") AND_WORD("srl") AND_WORD("sra") AND_WORD("mul")
    AND_WORD("div") AND_WORD("divu") AND_WORD("rem") AND_WORD("remu") AND_WORD("rol") AND_WORD("ror")
    BINARY("and") BINARY("or") BINARY("xor") BINARY("slt") BINARY("sltu")
    BINARY("mulh") BINARY("mulhu") BINARY("mulhsu")
    BINARY("sh1add") BINARY("sh2add") BINARY("sh3add") BINARY("add.uw")
    BINARY("sh1add.uw") BINARY("sh2add.uw") BINARY("sh3add.uw")
    BINARY("andn") BINARY("orn") BINARY("xnor") BINARY("min") BINARY("minu") BINARY("max") BINARY("maxu")
    UNARY("clz") UNARY("ctz") UNARY("cpop") UNARY("clzw") UNARY("cpopw")
    /* QEMU 7.2 wrongly counts on into the upper half, so here that is clear. */
    TRY(integer, "zext.w %0, %3; ctzw %0, %0")
    UNARY("sext.b") UNARY("sext.h") UNARY("zext.h") UNARY("orc.b") UNARY("rev8")
    WITH("addiw", -5) WITH("slti", -1) WITH("sltiu", -1) WITH("andi", -2048) WITH("xori", 2047)
    WITH("slli", 63) WITH("srli", 33) WITH("srai", 33) WITH("rori", 45) WITH("slli.uw", 37)
    WITH("slliw", 31) WITH("srliw", 1) WITH("sraiw", 7) WITH("roriw", 9)
    TRY(integer, "sb %3, 1(%6); lb %0, 1(%6)") TRY(integer, "lbu %0, 7(%6)")
    TRY(integer, "sh %3, 3(%6); lh %0, 2(%6)") TRY(integer, "lhu %0, 6(%6)")
    TRY(integer, "lwu %0, 4(%6); flw ft0, 0(%6); fsw ft1, 4(%6)")
    ATOMIC("amoadd") ATOMIC("amoswap") ATOMIC("amoxor") ATOMIC("amoor") ATOMIC("amoand")
    ATOMIC("amomin") ATOMIC("amomax") ATOMIC("amominu") ATOMIC("amomaxu")
    TRY(integer, "lr.w %0, (%6); sc.w %0, %3, (%6); sc.w %0, %4, (%6); snez %0, %0")
    TRY(integer, "csrrs %0, fflags, %3; csrci fcsr, 3") TRY(integer, "fsrmi %0, 3")
}

static void floats(void) {
    FLOATS("fadd", "ft0, ft1, ft2") FLOATS("fsub", "ft0, ft1, ft2") FLOATS("fmul", "ft0, ft1, ft2")
    FLOATS("fdiv", "ft0, ft1, ft2") FLOATS("fsqrt", "ft0, ft1") FLOATS("fadd", "ft0, ft1, ft2, rup")
    FLOATS("fmadd", "ft0, ft1, ft2, ft3") FLOATS("fmsub", "ft0, ft1, ft2, ft3")
    FLOATS("fnmadd", "ft0, ft1, ft2, ft3") FLOATS("fnmsub", "ft0, ft1, ft2, ft3")
    FLOATS("fsgnj", "ft0, ft1, ft2") FLOATS("fsgnjn", "ft0, ft1, ft2") FLOATS("fsgnjx", "ft0, ft1, ft2")
    FLOATS("fmin", "ft0, ft1, ft2") FLOATS("fmax", "ft0, ft1, ft2") FLOATS("fclass", "%0, ft1")
    FLOATS("feq", "%0, ft1, ft2") FLOATS("flt", "%0, ft1, ft2") FLOATS("fle", "%0, ft1, ft2")
    CONVERT("w") CONVERT("wu") CONVERT("l") CONVERT("lu")
    TRY(single, "fcvt.d.s ft0, ft1") TRY(twice, "fcvt.s.d ft0, ft1")
    TRY(single, "fmv.x.w %0, ft1") TRY(integer, "fmv.w.x ft0, %3")
}

int main(void) {
    integers();
    floats();
    /* The first comes from brk and the second from mmap. */
    char *small = calloc(100, 1), *large = calloc(1 << 22, 1);
    return puts(strcpy(large + (1 << 21), strcpy(small, "the heap works"))) < 0;
}
