//! Random functions that work on the pieces of numbers, against gcc's unoptimised build.
//!
//! Each statement is drawn from a template of what some pass looks for, or of a near miss: bytes that are joined and cut,
//! masks, loops over bits, switches, short copies, rare calls, and subscripts that wrap. Those index one mapping of
//! 8 GiB, so that a subscript is defined on both sides of each wrapping point.

use std::ops::Range;

use fastrand::Rng;

pub(super) const BATCH: u64 = 20;
const STATEMENTS: Range<usize> = 1..6;
const CALLS: usize = 12;

const PRELUDE: &str = r#"#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
union cell { u8 b[32]; u16 h[16]; u32 w[8]; u64 d[4]; };
static u8 *far;
static jmp_buf back;
static u64 seen;
static const i64 points[] = { -0x80000000L + 256, 0, 0x80000000L, 0x100000000L - 256 };
__attribute__((noinline)) static u64 note(u64 x) { return seen = seen * 31 + x; }
__attribute__((noinline, noreturn)) static void fail(u64 x) { note(x); longjmp(back, 1); }
static u64 twice(u64 x) { return 2 * x; }
static u64 noted(u64 x) { return note(x) >> 9; }
static u64 (*const table[])(u64) = { twice, noted };
static u64 apply(u64 (*f)(u64), u64 x, int n) { while (n-- > 0) x = f(x) + 1; return x; }
__attribute__((noinline)) static void try(char *name, u64 f(union cell *, u8 *, u64, u32, i32, i32), u64 x, u32 u, i32 i, i32 n) {
  static union cell cell, other;
  for (int k = 0; k < 32; k++) cell.b[k] = other.b[k] = 37 * k + 131;
  for (int k = 0; k < 2048; k++) far[points[k / 512] - 256 + k % 512] = k * 7 + k / 512;
  if (!setjmp(back)) note(f(&cell, (n & 1 ? cell.b : other.b) + (x & 3), x, u, i, n));
  for (int k = 0; k < 4; k++) note(cell.d[k] + 3 * other.d[k]);
  for (int k = 0; k < 2048; k += 8) note(*(u64 *)&far[points[k / 512] - 256 + k % 512]);
  printf("%s %lx %x %d %d: %lx\n", name, x, u, i, n, seen);
}
"#;

/// `$(a|b)` is either, and `$#` a digit. `$T` is one unsigned type throughout a statement, and `$S` any type each time.
/// Both `u` and `i` stay within 20 of a wrapping point or of zero, and `n` is under 12.
const TEMPLATES: &[&str] = &[
    "$T v = $(c->b|p)[$(0|4|1)] | c->b[$(1|5)] << $(8|8|16); r += v;",
    "$(c->w[7] = x;|)r += c->b[4] | c->b[5] << 8 | c->b[$(6|6|7)] << 16 | (u32)c->b[7] << 24;",
    "c->d[3]++; u32 v = c->b[0] | c->b[1] << 8; $(p[1] = 9;|)r += v | c->b[2] << 16 | $((u32)|(u64)(i8))c->b[3] << 24;",
    "c->d[3]++; r += (u64)c->w[0] $(||+) (u64)c->w[1] << $(32|32|24);",
    "c->w[6]++; r += (u32)c->b[8] << 24 | c->b[9] << 16 | c->b[10] << 8 | c->b[$(11|11|8)];",
    "c->d[2]++; c->b[8] = x; c->b[9] = x >> 8; $(r += p[9];|)c->b[10] = $(x|(i32)x|(i16)x) >> 16; c->b[$(11|11|9)] = x >> 24;",
    "c->d[2]++; c->b[3] = x; c->b[2] = x >> 8; c->b[1] = x >> 16; c->b[0] = x >> $(24|24|32);",
    "c->d[3]++; c->h[$(0|1)] = $#; c->b[$(2|4)] = -$#; c->b[3] = $(0|n); c->w[1] = $(0|-1|7);",
    "u32 v = x; r += v << 24 | (v << 8 & 0xff0000) | ($(v|(i32)v) >> 8 & $(0xff00|0xff00|0xfff0)) | $(v|(i32)v) >> 24;",
    "r += $(__builtin_bswap16|__builtin_bswap32|__builtin_bswap64)(x);",
    "$T v = x; int s = 8 * sizeof v, k = $(n|7|1); r += ($T)(v << k $(||^|+) v >> ($(s - k|-k|s - k - 1) & (s - 1)));",
    "if ((u32)x) r += __builtin_$(popcount|clz|ctz|parity|ffs|clrsb)(x); if (x) r += __builtin_$(popcountl|clzl|ctzl|ffsl)(x);",
    "$T v = x; $S k = n; $(while (v)|do) { v $(&= v - 1|>>= 1|<<= 1|>>= 2|&= v - 1 & ~2); k += $(1|3); } while (v); r += k + v;",
    "$T v = x; $S k = n; for (; v; v >>= 1) k += v & $(1|1|3); r += k; for (v = k; v; v &= v - 1) r++;",
    "r += ($S)((($S)x $(+|-|*|&|^) ($S)r) $(>>|<<) $#) & $(0xff|0xffff|0xf240|0x7fffffff|0xffffffff|~0x800|1);",
    "c->$(b|h|w)[2] = (($S)(x & $(0xff|0xffff|0x1ff0|0xffffffff)) + ($S)u) >> $(0|4|8|31);",
    "if ($(x|(u32)x|(i32)x) & $(0x800|0x80000000|0xffff|~0xfff|1L << 63|0xffffffff)) r ^= note(r);",
    "if ((u64)u $(<|<=|==|>) $((u64)(u32)x|0xfffffffaL|0x100000000L|-1L)) r += 3; r += (u64)(c->w[1] $(&|^) $(u|c->h[1])) + (c->w[2] & 7);",
    "switch (($S)(x % 80 - $(0|9))) { case $(0|-3): case 4: case 9 ... 11: case 30: case $(60|63|64): r += 5; $(break;|) $(case 31: r *= 3;|) }",
    "$(memcpy|memmove)($(&c->d[2]|&c->h[8]|c->b + 17), $(&x|&c->w[0]|p), $(2|3|4|7|8)); memset($(&c->w[7]|p), $#, $(1|3|4));",
    "int d = memcmp($(p|c->b), $(c->b|\"\\203\\250\\315\\1\\0\\0\\0\\0\"), $(1|2|4|7)); r += d < 0 ? 1 : d ? 2 : 3;",
    "struct { u8 b[$(3|12|24|56)]; } *a = (void *)far, *b = a - (i32)(x % 99) + 40; r += a - b;",
    "u64 a = r * 3, b = x ^ r; if ($(__builtin_expect(n == 3, 0)|n < 2)) a += $(note(b)|table[n & 1](b)|c->d[0]); r = a + b * 5;",
    "u64 a = note(r); if (x % 7 == $#) { $(note(x);|)fail(a + $(x|u|c->b[3])); } r += a;",
    "u64 v[2] = { r, x }, *q = n & 1 ? v : v + 1; if (n > 5) note(*q); *q += 2; r += v[n >> 1 & 1];",
    "r += apply($(twice|noted|table[1]), r, n) + table[$(0|1)](x);",
    "u8 *q = n > 6 ? $(c->b|p|0) : $(0|far); if (q) r += *q; if (!q) r += 7;",
    "for (int k = 0; k < n; k++) r = r * 3 + far[$(i|u) + $(k|-k|2 * k|k * n)] + far[$(i|u) + k + $(1|-2|5)];",
    "$(u32 k = u|i32 k = i); for (int t = n; t > 0; t--, k $(+= 1|-= 1|+= 3)) { far[k] += far[k + 1]; $(if (far[k - 1] > 200) break;|) } r += k;",
    "$(u32 k = u, e = u|i32 k = i, e = i); for (e += n; k $(<|!=) e; k++) r += far[k] * far[k $(+|-) $#] + (i64)(k + 1) * 5;",
    "$(u32 k = u, e = u|i32 k = i, e = i); k += n; do r += far[k] - far[k + 2]; while (--k > e && k - e < 16u);",
    "$(u32 k = u|i32 k = i); r += far[k] + far[k + 1] * far[k - $#]; if (far[k + 2] > 60) r ^= far[k + 3] + far[k + 4] + far[k + 5] - far[k + 9];",
    "for (u64 k = 0; k < (u64)n; k += $(1|2)) { c->h[k] += p[k + 1]; $(if (p[k] > 240) break;|) }",
    "r += (u64)((i32)x * $(0.1|1e-3|3.0)) + $(0x123456789abcdef1|0x5555555555555555|0x8000000180000001);",
];

pub(super) fn program(seeds: Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    let mut calls = String::new();
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        text += &format!(
            "\nu64 f{seed}(union cell *c, u8 *p, u64 x, u32 u, i32 i, i32 n) {{\n  u64 r = 1;\n"
        );
        for _ in 0..rng.usize(STATEMENTS) {
            let template = TEMPLATES[rng.usize(..TEMPLATES.len())];
            let unsigned = ["u32", "u64", "u32", "u64", "u16"][rng.usize(..5)];
            text += &format!(
                "  {{ {} }}\n",
                expand(&template.replace("$T", unsigned), rng)
            );
        }
        text += "  return r;\n}\n";
        for _ in 0..CALLS {
            let x = (rng.u64(..) >> rng.u32(..64).saturating_sub(24))
                << rng.u32(..64).saturating_sub(40);
            let x = if rng.u8(..12) == 0 { 0 } else { x };
            let [u, i] =
                [(); 2].map(|()| [0, i32::MIN][rng.usize(..2)].wrapping_add(rng.i32(-20..20)));
            calls += &format!(
                "  try(\"f{seed}\", f{seed}, {x}ul, {u}, {i}, {});\n",
                rng.u8(..12)
            );
        }
    }
    let mapping = "mmap(0, 8ul << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)";
    format!("{text}\nint main(void) {{\n  far = (u8 *){mapping} + (3ul << 30);\n{calls}}}\n")
}

fn expand(template: &str, rng: &mut Rng) -> String {
    let Some((before, rest)) = template.split_once('$') else {
        return template.into();
    };
    let (chosen, after) = match rest.split_at(1) {
        ("#", after) => (rng.u8(..8).to_string(), after),
        ("S", after) => (
            ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"][rng.usize(..8)].into(),
            after,
        ),
        (_, inner) => {
            let mut depth = 0;
            let end = inner.find(|it| {
                depth += i32::from(it == '(') - i32::from(it == ')');
                depth < 0
            });
            let (options, after) = inner.split_at(end.expect("a choice is closed"));
            // A choice that starts with two bars has `|` itself as its first option.
            let options: Vec<&str> = match options.strip_prefix("||") {
                Some(others) => ["|"].into_iter().chain(others.split('|')).collect(),
                None => options.split('|').collect(),
            };
            (options[rng.usize(..options.len())].into(), &after[1..])
        }
    };
    format!("{before}{chosen}{}", expand(after, rng))
}
