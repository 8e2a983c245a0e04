/* Runs each vector instruction under every vtype that it allows, with and without a mask, on awkward
 * and random operands, lengths and rounding modes. It prints a hash of the results and flags. Any
 * correct machine with registers of the same size, up to 256 bits, prints the same.
 *
 * QEMU 7.2 aborts on the conversions that truncate. With an argument, the program sets frm instead. */

#include <stdio.h>
#include <string.h>

#include "operands.h"

enum { ITERATIONS = 20, GROUP_BYTES = 256, POOL_BYTES = 8192, MEMORY_BYTES = 4096, MEMORY_START = 1024 };

/* What the operands hold. The widths are logarithms of bytes. */
enum kind { INTEGERS, FLOATS, INDICES, KINDS };
static _Alignas(8) uint8_t pools[KINDS][4][POOL_BYTES];
static uint64_t memory[MEMORY_BYTES / 8], hash;

static uint64_t element(enum kind kind, int width) {
    if (kind == FLOATS && width >= 2) return width == 2 ? real(8, 23) : real(11, 52);
    if (kind == INDICES) return next() % (2 << next() % 8);
    return next() % 2 ? integer() : integer() >> (64 - (8 << width));
}

static void fill_pools(void) {
    for (int kind = 0; kind < KINDS; kind++)
        for (int width = 0; width < 4; width++)
            for (int at = 0; at < POOL_BYTES; at += 1 << width) {
                uint64_t value = element(kind, width);
                memcpy(&pools[kind][width][at], &value, 1 << width);
            }
}

static const uint8_t *group_of(enum kind kind, int width) {
    return &pools[kind][width][next() % (POOL_BYTES - GROUP_BYTES) / 8 * 8];
}

/* What an instruction needs of vtype. Its result is v8, and its operands are v16 and v24. */
struct form {
    enum kind v16, v24;
    /* By how many doublings each is wider than vtype says. */
    int v8_wider, v16_wider, v24_wider;
    int least_width;
    /* The bits of an element in memory, of one in v16 and of one in v24, where vtype does not say. */
    int data_bits, v16_bits, v24_bits;
    int fields, is_store;
};

static int width_of(int bits, int otherwise) { return bits ? __builtin_ctz(bits) - 3 : otherwise; }

static void mix(const uint64_t *words, int count) {
    for (int i = 0; i < count; i++) hash = (hash ^ hash >> 29 ^ words[i]) * 0x100000001b3;
}

/* The routine finds an integer in a1, an index in a2, memory at a3, a stride in a4 and a float in fa1.
 * It may leave results in a0 and fa0. */
static void run(void *routine, const struct form *form, const int widths[3], int width, int grouping, int turn) {
    uint64_t capacity, real = element(FLOATS, width), seen[6 + GROUP_BYTES / 8] = {0};
    uint64_t vtype = next() % 4 << 6 | width << 3 | (grouping & 7);
    __asm__ volatile("vsetvl %0, x0, %1" : "=r"(capacity) : "r"(vtype));
    uint64_t given[] = {
        (uint64_t)group_of(INTEGERS, next() % 4), (uint64_t)group_of(form->v16, widths[0]),
        (uint64_t)group_of(form->v16, widths[1]), (uint64_t)group_of(form->v24, widths[2]),
        turn % 2 ? capacity : next() % (capacity + 1), vtype,
        element(INTEGERS, next() % 2 ? width : 3), next() % 8 ? next() % (capacity + 2) : integer(),
        (uint64_t)memory + MEMORY_START, next() % 16 - 4,
        width == 2 && next() % 20 ? real | -1ul << 32 : real,
        /* Half of the runs round to the nearest, and half start with the flag of an inexact result. */
        (next() % 2 ? next() % 5 : 0) << 5 | next() % 2, next() % 4 << 1,
    };
    __asm__ volatile("ld t0, 0(%0); vl1r.v v0, (t0); ld t0, 8(%0); vl8r.v v8, (t0);"
                     "ld t0, 16(%0); vl8r.v v16, (t0); ld t0, 24(%0); vl8r.v v24, (t0);"
                     "ld t0, 32(%0); ld a0, 40(%0); vsetvl x0, t0, a0;"
                     "ld a1, 48(%0); ld a2, 56(%0); ld a3, 64(%0); ld a4, 72(%0); fld fa1, 80(%0);"
                     "ld t0, 88(%0); fscsr t0; ld t0, 96(%0); csrw vcsr, t0; fmv.d.x fa0, x0;"
                     "jalr %2;"
                     "sd a0, 0(%1); fsd fa0, 8(%1); fscsr t0, x0; sd t0, 16(%1); csrr t0, vcsr; sd t0, 24(%1);"
                     "csrr t0, vl; sd t0, 32(%1); csrr t0, vtype; sd t0, 40(%1); addi t0, %1, 48; vs8r.v v8, (t0)"
                     :
                     : "r"(given), "r"(seen), "r"(routine)
                     : "ra", "t0", "a0", "a1", "a2", "a3", "a4", "fa0", "fa1", "memory");
    mix(seen, sizeof seen / 8);
}

static void try(void *routine, const char *name, struct form form) {
    hash = 0;
    memcpy(memory, pools[INTEGERS][1], sizeof memory);
    for (int width = form.least_width; width < 4; width++)
        for (int grouping = width - 3; grouping <= 3; grouping++) {
            int widths[] = {width_of(form.data_bits, width + form.v8_wider),
                            width_of(form.v16_bits, width + form.v16_wider),
                            width_of(form.v24_bits, width + form.v24_wider)};
            int data_grouping = grouping + widths[0] - width;
            int is_legal = form.fields << (data_grouping > 0 ? data_grouping : 0) <= 8;
            for (int i = 0; i < 3; i++)
                is_legal &= widths[i] >= 0 && widths[i] <= 3 && grouping + widths[i] - width <= 3;
            for (int turn = 0; is_legal && turn < ITERATIONS; turn++) {
                run(routine, &form, widths, width, grouping, turn);
                if (form.is_store && turn % 4 == 3) mix(memory, MEMORY_BYTES / 8);
            }
        }
    printf("%016lx %s\n", hash, name);
}

#define TRY_AS(name, code, ...)                                                 \
    {                                                                           \
        void *routine;                                                          \
        __asm__ volatile("lla %0, 1f; j 2f; 1:" code "; ret; 2:" : "=r"(routine)); \
        try(routine, name, (struct form){.fields = 1, __VA_ARGS__});            \
    }
#define TRY(code, ...) TRY_AS(code, code, __VA_ARGS__)
#define MASKED(code, ...) TRY(code, __VA_ARGS__) TRY(code ", v0.t", __VA_ARGS__)

#define FLOAT .v16 = FLOATS, .v24 = FLOATS, .least_width = 2
#define WIDEN .v8_wider = 1
#define NARROW .v16_wider = 1

#define VV(op, ...) MASKED(op "v v8, v16, v24", __VA_ARGS__)
#define VX(op, ...) MASKED(op "x v8, v16, a1", __VA_ARGS__)
#define VF(op, ...) MASKED(op "f v8, v16, fa1", FLOAT, __VA_ARGS__)
#define VI(op, constant, ...) MASKED(op "i v8, v16, " #constant, __VA_ARGS__)
#define VVX(op, ...) VV(op, __VA_ARGS__) VX(op, __VA_ARGS__)
#define VVF(op, ...) VV(op, FLOAT, __VA_ARGS__) VF(op, __VA_ARGS__)
#define VVXI(op) VVX(op ".v") VI(op ".v", -3)
#define SHIFT(op, ...) VVX(op, __VA_ARGS__) VI(op, 19, __VA_ARGS__)
#define WIDE(op) VVX(op ".v", WIDEN) VVX(op ".w", WIDEN, NARROW)
#define MULTIPLY_ADD(op, ...) MASKED(op ".vv v8, v24, v16", __VA_ARGS__) MASKED(op ".vx v8, a1, v16", __VA_ARGS__)
#define FUSED(op, ...) \
    MASKED(op ".vv v8, v24, v16", FLOAT, __VA_ARGS__) MASKED(op ".vf v8, fa1, v16", FLOAT, __VA_ARGS__)
#define WITH_V0(op) TRY(op ".vvm v8, v16, v24, v0") TRY(op ".vxm v8, v16, a1, v0")
#define UNARY(op, ...) MASKED(op " v8, v16", __VA_ARGS__)
#define REDUCE(op, ...) MASKED(op ".vs v8, v16, v24", __VA_ARGS__)
#define MASKS(op) TRY(op ".mm v8, v16, v24")

static void integers(void) {
    VVXI("vadd") VVX("vsub.v") VX("vrsub.v") VI("vrsub.v", 15) VVXI("vand") VVXI("vor") VVXI("vxor")
    VVX("vminu.v") VVX("vmin.v") VVX("vmaxu.v") VVX("vmax.v")
    SHIFT("vsll.v") SHIFT("vsrl.v") SHIFT("vsra.v") SHIFT("vnsrl.w", NARROW) SHIFT("vnsra.w", NARROW)
    VVXI("vmseq") VVXI("vmsne") VVX("vmsltu.v") VVX("vmslt.v") VVXI("vmsleu") VVXI("vmsle")
    VX("vmsgtu.v") VI("vmsgtu.v", -2) VX("vmsgt.v") VI("vmsgt.v", -2)
    WITH_V0("vadc") WITH_V0("vsbc") WITH_V0("vmadc") WITH_V0("vmsbc") WITH_V0("vmerge")
    TRY("vadc.vim v8, v16, -1, v0") TRY("vmadc.vim v8, v16, -1, v0") TRY("vmerge.vim v8, v16, -9, v0")
    TRY("vmadc.vv v8, v16, v24") TRY("vmadc.vx v8, v16, a1") TRY("vmadc.vi v8, v16, 1")
    TRY("vmsbc.vv v8, v16, v24") TRY("vmsbc.vx v8, v16, a1")
    TRY("vmv.v.v v8, v24") TRY("vmv.v.x v8, a1") TRY("vmv.v.i v8, -16")
    VVX("vmul.v") VVX("vmulh.v") VVX("vmulhu.v") VVX("vmulhsu.v")
    VVX("vdivu.v") VVX("vdiv.v") VVX("vremu.v") VVX("vrem.v")
    MULTIPLY_ADD("vmacc") MULTIPLY_ADD("vnmsac") MULTIPLY_ADD("vmadd") MULTIPLY_ADD("vnmsub")
    WIDE("vwaddu") WIDE("vwadd") WIDE("vwsubu") WIDE("vwsub")
    VVX("vwmulu.v", WIDEN) VVX("vwmulsu.v", WIDEN) VVX("vwmul.v", WIDEN)
    MULTIPLY_ADD("vwmaccu", WIDEN) MULTIPLY_ADD("vwmacc", WIDEN) MULTIPLY_ADD("vwmaccsu", WIDEN)
    MASKED("vwmaccus.vx v8, a1, v16", WIDEN)
    UNARY("vzext.vf2", .v16_wider = -1) UNARY("vzext.vf4", .v16_wider = -2) UNARY("vzext.vf8", .v16_wider = -3)
    UNARY("vsext.vf2", .v16_wider = -1) UNARY("vsext.vf4", .v16_wider = -2) UNARY("vsext.vf8", .v16_wider = -3)
    REDUCE("vredsum") REDUCE("vredand") REDUCE("vredor") REDUCE("vredxor")
    REDUCE("vredminu") REDUCE("vredmin") REDUCE("vredmaxu") REDUCE("vredmax")
    REDUCE("vwredsumu", .v24_wider = 1) REDUCE("vwredsum", .v24_wider = 1)
    /* Results in the place of an operand. */
    MASKED("vsub.vv v8, v24, v8") MASKED("vnsra.wi v8, v8, 3", NARROW) MASKED("vwadd.wv v8, v8, v24", WIDEN)
    TRY("vmslt.vv v0, v16, v24, v0.t; vmv1r.v v8, v0") TRY("vmslt.vv v8, v8, v24")
}

static void fixed_point(void) {
    VVXI("vsaddu") VVXI("vsadd") VVX("vssubu.v") VVX("vssub.v") VVX("vsmul.v")
    VVX("vaaddu.v") VVX("vaadd.v") VVX("vasubu.v") VVX("vasub.v")
    SHIFT("vssrl.v") SHIFT("vssra.v") SHIFT("vnclipu.w", NARROW) SHIFT("vnclip.w", NARROW)
}

#define TRUNCATE_WITH(op, rest, ...)                                                                  \
    if (sets_frm) TRY_AS(op ".rtz" rest, "fsrmi t0, 1;" op rest "; fsrm t0", __VA_ARGS__) \
    else TRY(op ".rtz" rest, __VA_ARGS__)
#define TO_INTEGER(op, rest, ...) UNARY(op rest, __VA_ARGS__) \
    TRUNCATE_WITH(op, rest " v8, v16", __VA_ARGS__) TRUNCATE_WITH(op, rest " v8, v16, v0.t", __VA_ARGS__)
#define CONVERT(kind)                                                                              \
    TO_INTEGER("vfcvt", "." kind ".f.v", FLOAT) TO_INTEGER("vfwcvt", "." kind ".f.v", FLOAT, WIDEN) \
    TO_INTEGER("vfncvt", "." kind ".f.w", .v16 = FLOATS, .least_width = 1, NARROW)                 \
    UNARY("vfcvt.f." kind ".v", .least_width = 2) UNARY("vfwcvt.f." kind ".v", .least_width = 1, WIDEN) \
    UNARY("vfncvt.f." kind ".w", .least_width = 2, NARROW)

static void floats(int sets_frm) {
    VVF("vfadd.v") VVF("vfsub.v") VF("vfrsub.v") VVF("vfmul.v") VVF("vfdiv.v") VF("vfrdiv.v")
    VVF("vfmin.v") VVF("vfmax.v") VVF("vfsgnj.v") VVF("vfsgnjn.v") VVF("vfsgnjx.v")
    VVF("vmfeq.v") VVF("vmfne.v") VVF("vmflt.v") VVF("vmfle.v") VF("vmfgt.v") VF("vmfge.v")
    FUSED("vfmacc") FUSED("vfnmacc") FUSED("vfmsac") FUSED("vfnmsac")
    FUSED("vfmadd") FUSED("vfnmadd") FUSED("vfmsub") FUSED("vfnmsub")
    VVF("vfwadd.v", WIDEN) VVF("vfwadd.w", WIDEN, NARROW) VVF("vfwsub.v", WIDEN) VVF("vfwsub.w", WIDEN, NARROW)
    VVF("vfwmul.v", WIDEN)
    FUSED("vfwmacc", WIDEN) FUSED("vfwnmacc", WIDEN) FUSED("vfwmsac", WIDEN) FUSED("vfwnmsac", WIDEN)
    UNARY("vfsqrt.v", FLOAT) UNARY("vfclass.v", FLOAT) UNARY("vfrec7.v", FLOAT) UNARY("vfrsqrt7.v", FLOAT)
    /* Random bits reach every entry of the estimates' tables. */
    TRY("li t0, 0x9e3779b97f4a7c15; vmul.vx v16, v16, t0; vfrec7.v v8, v16", .least_width = 2)
    TRY("li t0, 0x9e3779b97f4a7c15; vmul.vx v16, v16, t0; vfrsqrt7.v v8, v16", .least_width = 2)
    TRY("vfmerge.vfm v8, v16, fa1, v0", FLOAT) TRY("vfmv.v.f v8, fa1", FLOAT)
    CONVERT("x") CONVERT("xu")
    UNARY("vfwcvt.f.f.v", FLOAT, WIDEN) UNARY("vfncvt.f.f.w", FLOAT, NARROW) UNARY("vfncvt.rod.f.f.w", FLOAT, NARROW)
    REDUCE("vfredosum", FLOAT) REDUCE("vfredusum", FLOAT) REDUCE("vfredmin", FLOAT) REDUCE("vfredmax", FLOAT)
    REDUCE("vfwredosum", FLOAT, .v24_wider = 1) REDUCE("vfwredusum", FLOAT, .v24_wider = 1)
}

static void masks_and_permutations(void) {
    MASKS("vmand") MASKS("vmnand") MASKS("vmandn") MASKS("vmxor")
    MASKS("vmor") MASKS("vmnor") MASKS("vmorn") MASKS("vmxnor")
    MASKED("vcpop.m a0, v16") MASKED("vfirst.m a0, v16") MASKED("vid.v v8")
    UNARY("vmsbf.m") UNARY("vmsif.m") UNARY("vmsof.m") UNARY("viota.m")
    TRY("vmv.x.s a0, v16") TRY("vmv.s.x v8, a1") TRY("vfmv.f.s fa0, v16", FLOAT) TRY("vfmv.s.f v8, fa1", FLOAT)
    MASKED("vslideup.vx v8, v16, a2") VI("vslideup.v", 17) MASKED("vslidedown.vx v8, v16, a2") VI("vslidedown.v", 17)
    VX("vslide1up.v") VX("vslide1down.v") VF("vfslide1up.v") VF("vfslide1down.v") MASKED("vslidedown.vi v8, v8, 1")
    VV("vrgather.v", .v24 = INDICES) VV("vrgatherei16.v", .v24 = INDICES, .v24_bits = 16)
    MASKED("vrgather.vx v8, v16, a2") VI("vrgather.v", 17) TRY("vcompress.vm v8, v16, v24")
    TRY("vmv1r.v v9, v17") TRY("vmv2r.v v10, v16") TRY("vmv4r.v v12, v20") TRY("vmv8r.v v8, v16")
}

#define LOAD_AND_STORE(load, store, rest, ...) \
    MASKED(load rest, __VA_ARGS__) MASKED(store rest, .is_store = 1, __VA_ARGS__)
#define SEGMENTS(name, count, bits)                                                                         \
    LOAD_AND_STORE("vl", "vs", name "e" #bits ".v v8, (a3)", .fields = count, .data_bits = bits)            \
    LOAD_AND_STORE("vls", "vss", name "e" #bits ".v v8, (a3), a4", .fields = count, .data_bits = bits)      \
    LOAD_AND_STORE("vlux", "vsox", name "ei" #bits ".v v8, (a3), v16", .fields = count, .v16 = INDICES, .v16_bits = bits) \
    MASKED("vl" name "e" #bits "ff.v v8, (a3)", .fields = count, .data_bits = bits)
#define ACCESSES(bits)                                                                                  \
    SEGMENTS("", 1, bits) SEGMENTS("seg2", 2, bits) SEGMENTS("seg3", 3, bits) SEGMENTS("seg8", 8, bits) \
    LOAD_AND_STORE("vlox", "vsux", "ei" #bits ".v v8, (a3), v16", .v16 = INDICES, .v16_bits = bits)     \
    TRY("vl1re" #bits ".v v9, (a3)") TRY("vl2re" #bits ".v v10, (a3)")                                  \
    TRY("vl4re" #bits ".v v12, (a3)") TRY("vl8re" #bits ".v v8, (a3)")

static void accesses(void) {
    ACCESSES(8) ACCESSES(16) ACCESSES(32) ACCESSES(64)
    TRY("vlm.v v8, (a3)") TRY("vsm.v v8, (a3)", .is_store = 1)
    TRY("vs1r.v v9, (a3)", .is_store = 1) TRY("vs2r.v v10, (a3)", .is_store = 1)
    TRY("vs4r.v v12, (a3)", .is_store = 1) TRY("vs8r.v v8, (a3)", .is_store = 1)
}

static void control(void) {
    TRY("vsetvli a0, a2, e16, mf2, ta, mu") TRY("vsetvli a0, x0, e8, m8, tu, ma") TRY("vsetivli a0, 17, e32, m4, ta, ma")
    TRY("vsetvl x0, x0, a0") TRY("andi a1, a1, 0x1ff; vsetvl a0, a2, a1") TRY("vsetvl a0, a2, a1")
    TRY("csrr a0, vlenb") TRY("csrr a0, vstart") TRY("csrrwi a0, vxrm, 2") TRY("csrrsi a0, vxsat, 1") TRY("csrrci a0, vcsr, 2")
}

int main(int count, char **arguments) {
    fill_pools();
    integers();
    fixed_point();
    floats(count > 1);
    masks_and_permutations();
    accesses();
    control();
    return puts("done") < 0;
}
