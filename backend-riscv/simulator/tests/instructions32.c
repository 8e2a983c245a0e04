/* Runs each instruction of RV32GC on awkward operands, and prints a hash of its results. There is no C library. */

typedef unsigned int word;

static const word WORDS[] = {0, 1, 2, 31, 32, 33, 0x7ff, 0xffff, 0x12345678, 0x7fffffff, 0x80000000, 0x80000001, 0xdeadbeef, -2, -1};
static const float FLOATS[] = {0.0f, -0.0f, 0.5f, -1.5f, 2.5f, 3e9f, -3e9f, 5e9f, 1e-40f, __builtin_inff(), __builtin_nanf("")};
#define EACH(name, values) for (typeof(&values[0]) name = values; name < values + sizeof values / sizeof *values; name++)

static word hash;

static void mix(word value) { hash = (hash ^ value) * 16777619 + (hash >> 7); }

static int system_call(int number, int first, const void *second, int third) {
    register int a7 __asm__("a7") = number, a0 __asm__("a0") = first, a2 __asm__("a2") = third;
    register const void *a1 __asm__("a1") = second;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

static void show(const char *name) {
    char line[200];
    int length = 0;
    for (; *name; name++) line[length++] = *name == '\n' ? ';' : *name;
    line[length++] = ' ';
    for (int i = 0; i < 8; i++, hash <<= 4) line[length++] = "0123456789abcdef"[hash >> 28];
    line[length++] = '\n';
    system_call(64, 1, line, length);
}

/* `text` makes a0 from a0, a1, fa0, fa1 and the two words at a2. A signed comparison of the result shows what it does not:
 * a simulator's register that is not extended. */
#define CHECK(text)                                                                                                  \
    EACH(a, WORDS) EACH(b, WORDS) {                                                                                  \
        _Alignas(8) word cell[2] = {*b, *a};                                                                         \
        register word a0 __asm__("a0") = *a, a1 __asm__("a1") = *b;                                                  \
        register word *a2 __asm__("a2") = cell;                                                                      \
        register float fa0 __asm__("fa0") = FLOATS[(a - WORDS) % 11], fa1 __asm__("fa1") = FLOATS[(b - WORDS) % 11]; \
        __asm__ volatile(text "\nslti a1, a0, 0" : "+r"(a0), "+r"(a1), "+f"(fa0), "+f"(fa1) : "r"(a2) : "ra", "memory"); \
        word result = a0, is_negative = a1;                                                                          \
        mix(result), mix(is_negative), mix(cell[0]), mix(cell[1]);                                                   \
    }                                                                                                                \
    show(text);
#define WIDE(text) CHECK(".option push\n.option norvc\n" text "\n.option pop")
#define BINARY(op) WIDE(op " a0, a0, a1")
#define IMMEDIATE(op) WIDE(op " a0, a0, -2048") WIDE(op " a0, a0, 2047") WIDE(op " a0, a0, -1")
#define SHIFT(op) WIDE(op " a0, a0, 0") WIDE(op " a0, a0, 1") WIDE(op " a0, a0, 31") CHECK("c." op " a0, 17")
#define BRANCH(test) CHECK(test ", 1f\nnot a0, a0\n1:")
#define ATOMIC(op) CHECK("amo" op ".w a0, a0, (a2)")
#define FLOAT(text) CHECK(text "\nfmv.x.w a0, fa0")
#define DOUBLE(text) CHECK("fcvt.d.s fa0, fa0\nfcvt.d.s fa1, fa1\n" text "\nfsd fa0, 0(a2)")
#define ON_STACK(text) CHECK("c.addi16sp sp, -16\n" text "\nc.addi16sp sp, 16")

__attribute__((used)) static void start(void) {
    BINARY("add") BINARY("sub") BINARY("sll") BINARY("srl") BINARY("sra") BINARY("slt") BINARY("sltu")
    BINARY("and") BINARY("or") BINARY("xor") BINARY("mul") BINARY("mulh") BINARY("mulhu") BINARY("mulhsu")
    BINARY("div") BINARY("divu") BINARY("rem") BINARY("remu")
    IMMEDIATE("addi") IMMEDIATE("slti") IMMEDIATE("sltiu") IMMEDIATE("andi") IMMEDIATE("ori") IMMEDIATE("xori")
    SHIFT("slli") SHIFT("srli") SHIFT("srai")
    WIDE("lui a0, 0x80000") WIDE("auipc a0, 0x7ffff") WIDE("auipc a0, 0x80000")
    WIDE("jal a0, 1f\nli a0, 0\n1:") WIDE("lla a1, 1f\njalr a0, a1\nli a0, 0\n1:")
    BRANCH("beq a0, a1") BRANCH("bne a0, a1") BRANCH("blt a0, a1") BRANCH("bge a0, a1") BRANCH("bltu a0, a1") BRANCH("bgeu a0, a1")
    WIDE("lb a0, 3(a2)") WIDE("lbu a0, 3(a2)") WIDE("lh a0, 2(a2)") WIDE("lhu a0, 2(a2)") WIDE("lw a0, 0(a2)")
    WIDE("sb a0, 1(a2)") WIDE("sh a0, 2(a2)") WIDE("sw a0, 0(a2)")

    ATOMIC("swap") ATOMIC("add") ATOMIC("and") ATOMIC("or") ATOMIC("xor") ATOMIC("min") ATOMIC("max") ATOMIC("minu") ATOMIC("maxu")
    CHECK("1: lr.w a0, (a2)\nnot a1, a0\nsc.w a1, a1, (a2)\nbnez a1, 1b")

    CHECK("c.add a0, a1") CHECK("c.sub a0, a1") CHECK("c.and a0, a1") CHECK("c.or a0, a1") CHECK("c.xor a0, a1") CHECK("c.mv a0, a1")
    CHECK("c.addi a0, -32") CHECK("c.addi a0, 31") CHECK("c.andi a0, -3") CHECK("c.li a0, -32") CHECK("c.lui a0, 0xfffe0")
    CHECK("c.lw a0, 0(a2)") CHECK("c.sw a0, 0(a2)") BRANCH("c.beqz a0") BRANCH("c.bnez a0")
    CHECK("c.jal 1f\nli ra, 0\n1: mv a0, ra") CHECK("lla a1, 1f\nc.jalr a1\nli ra, 0\n1: mv a0, ra") CHECK("c.j 1f\nli a0, 0\n1:")
    CHECK("c.addi4spn a0, sp, 1020\nsub a0, a0, sp") ON_STACK("c.swsp a1, 12(sp)\nc.lwsp a0, 12(sp)")
    FLOAT("c.flw fa0, 4(a2)") FLOAT("c.fsw fa1, 4(a2)") DOUBLE("c.fld fa0, 0(a2)") DOUBLE("c.fsd fa1, 0(a2)\nlw a0, 4(a2)")
    ON_STACK("c.fswsp fa1, 12(sp)\nlw a0, 12(sp)") ON_STACK("sw a1, 12(sp)\nc.flwsp fa0, 12(sp)\nfmv.x.w a0, fa0")

    FLOAT("fadd.s fa0, fa0, fa1") FLOAT("fsub.s fa0, fa0, fa1") FLOAT("fmul.s fa0, fa0, fa1") FLOAT("fdiv.s fa0, fa0, fa1")
    FLOAT("fmin.s fa0, fa0, fa1") FLOAT("fmax.s fa0, fa0, fa1") FLOAT("fsqrt.s fa0, fa1") FLOAT("fsgnjn.s fa0, fa0, fa1")
    FLOAT("fmadd.s fa0, fa0, fa1, fa1") FLOAT("fmv.w.x fa0, a1") FLOAT("fcvt.s.w fa0, a1") FLOAT("fcvt.s.wu fa0, a1")
    CHECK("fcvt.w.s a0, fa0, rtz") CHECK("fcvt.wu.s a0, fa0, rtz") CHECK("fcvt.w.s a0, fa0") CHECK("fclass.s a0, fa0")
    CHECK("feq.s a0, fa0, fa1") CHECK("flt.s a0, fa0, fa1") CHECK("fle.s a0, fa0, fa1")
    DOUBLE("fadd.d fa0, fa0, fa1") DOUBLE("fmul.d fa0, fa0, fa1") DOUBLE("fcvt.d.w fa0, a1") DOUBLE("fcvt.d.wu fa0, a1")
    DOUBLE("fcvt.w.d a0, fa0, rtz") DOUBLE("fcvt.wu.d a0, fa0, rtz") DOUBLE("flt.d a0, fa0, fa1")
    show("done");
    system_call(93, 0, 0, 0);
}

__asm__(".globl _start\n_start: tail start");
