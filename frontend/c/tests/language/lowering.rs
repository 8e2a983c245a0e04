//! What the IR must say, where running the program would not show it.

use sysyc_c::{LanguageOptions, Standard};

use crate::run_with;

/// Checks for each of `parts` in the IR, or for its absence if it starts with `!`.
#[track_caller]
fn assert_lowers_with(options: &LanguageOptions, text: &str, parts: &[&str]) {
    let outcome = run_with(text, options);
    assert_eq!(outcome.messages, "");
    let ir = outcome.ir.unwrap();
    for part in parts {
        let holds = part
            .strip_prefix('!')
            .map_or(ir.contains(part), |it| !ir.contains(it));
        assert!(holds, "`{part}` does not hold of\n{ir}");
    }
}

#[track_caller]
fn assert_lowers(text: &str, parts: &[&str]) {
    assert_lowers_with(&LanguageOptions::default(), text, parts);
}

#[test]
fn only_what_is_needed_is_emitted_and_nothing_is_assumed_but_of_extents() {
    let text =
        "int unused(void); static inline int idle(void) { return unused(); } static int spare;
        static int called(void) { return 1; } static int taken(void) { return 2; }
        void *f(void) { return called() ? taken : 0; }";
    let parts = [
        "!unused",
        "!idle",
        "!spare",
        "assume extents_hold\n",
        "internal i32 @called",
        "local i32 @taken",
    ];
    assert_lowers(text, &parts);
}

#[test]
fn a_subscript_has_no_extent() {
    let text = "int grid[4][4]; int f(int i, int j) { return grid[i][j]; }";
    assert_lowers(text, &["stride 16", "stride 4", "!, extent"]);
}

#[test]
fn a_constant_condition_drops_what_it_rules_out() {
    let text =
        "void missing(void); void f(void) { if (0) missing(); switch (4) { case 2: missing(); } }";
    assert_lowers(text, &["!call void @missing"]);
}

#[test]
fn inline_has_the_meaning_of_its_dialect() {
    let text = "inline int a(void) { return 1; } extern inline int b(void) { return 2; }";
    assert_lowers(text, &["!@a", "@b"]);
    let mut options = LanguageOptions::default();
    options.standard = Standard::C89;
    assert_lowers_with(&options, text, &["@a", "!@b"]);
}

#[test]
fn options_change_symbols_and_characters() {
    let text = "int tentative; int sign = '\\377';";
    assert_lowers(text, &["{255}", "!weak", "!hidden"]);
    let mut options = LanguageOptions::default();
    (
        options.signed_char,
        options.common_symbols,
        options.hidden_visibility,
    ) = (true, true, true);
    assert_lowers_with(&options, text, &["{-1}", "weak", "hidden"]);
}

#[test]
fn the_library_is_known_unless_it_is_said_not_to_be() {
    let text = "void *memset(void *, int, unsigned long); void f(char *p) { memset(p, 1, 9); }";
    assert_lowers(text, &["= fill", "!@memset"]);
    let mut options = LanguageOptions::default();
    options.no_builtins = true;
    assert_lowers_with(&options, text, &["!= fill", "@memset"]);
    assert_lowers(
        "int _setjmp(void *); int f(void *p) { return _setjmp(p); }",
        &["returns_twice"],
    );
}

#[test]
fn an_allocator_is_known_by_its_name_and_type_or_by_its_attribute() {
    let text = "void *malloc(unsigned long); void *f(void) { return malloc(4); }";
    assert_lowers(
        text,
        &["nocallback nocapture ownstate fresh allocates ptr @malloc"],
    );
    let mut options = LanguageOptions::default();
    options.no_builtins = true;
    assert_lowers_with(&options, text, &["declare ptr @malloc"]);
    let other = "void *malloc(int); void *f(void) { return malloc(4); }";
    assert_lowers(other, &["declare ptr @malloc"]);
    let own = "void *malloc(unsigned long n) { return 0; } char *strdup(const char *);
        void *f(void) { return strdup(\"\"); }";
    assert_lowers(own, &["fresh", "!nocallback"]);
    let marked = "void drop(void *); __attribute__((malloc)) void *make(void);
        __attribute__((malloc(drop))) void *find(void); int f(void) { return make() == find(); }";
    assert_lowers(marked, &["declare fresh ptr @make", "declare ptr @find"]);
}

#[test]
fn restrict_is_stated_of_a_parameter_that_only_moves_along() {
    let text =
        "void f(int *restrict a, int b[restrict], int *restrict c, int *restrict d, int *e) {
        *a++ = *b; b += 2; c = e; int **where = (int **)&d; }";
    assert_lowers(
        text,
        &["(ptr restrict %a, ptr restrict %b, ptr %c, ptr %d, ptr %e)"],
    );
}

#[test]
fn an_expectation_gives_odds() {
    let text = |guess| {
        format!("int f(int x) {{ if (__builtin_expect(!!(x > 3), {guess})) return 1; return 2; }}")
    };
    assert_lowers(&text(1), &["odds 97"]);
    assert_lowers(&text(0), &["odds 3"]);
}

#[test]
fn volatile_and_atomic_objects_get_no_plain_access() {
    let text =
        "struct s { int a : 3; long b; }; volatile struct s v; _Atomic int n; _Atomic char c;
        void f(void) { v.a++; v.b; n += 2; c = 1; }";
    let parts = [
        "volatile_load",
        "volatile_store",
        "atomic_add",
        "atomic_compare_swap",
        "! load ",
        "! store ",
    ];
    assert_lowers(text, &parts);
}

#[test]
fn a_bit_field_leaves_the_bytes_of_its_neighbours_alone() {
    assert_lowers(
        "struct { char c; int b : 24; } s; void f(void) { s.b = 1; }",
        &["store i8", "store i16", "!load"],
    );
    assert_lowers(
        "struct { int a : 3; char : 0; int b : 3; } s; void f(void) { s.a = 1; }",
        &["store i8", "!store i32"],
    );
    assert_lowers(
        "struct { int a : 3, b : 24; } s; void f(void) { s.b = 1; }",
        &["store i32", "!store i8"],
    );
}

#[test]
fn what_c_leaves_undefined_folds_as_it_runs() {
    let text = "int a[] = {2147483647 + 1, 1 << 33, (int)1e30, (-2147483647 - 1) / -1, __builtin_ctz(0), __builtin_clz(0)};";
    assert_lowers(text, &["{-2147483648, 2, 2147483647, -2147483648, 32, 32}"]);
}

#[test]
fn features_are_reported_as_they_are() {
    let text = "#if __has_builtin(__builtin_clzll) && __has_builtin(__builtin_sqrtf) && __has_builtin(__atomic_load_n) \\
        && __has_attribute(__cleanup__) && __has_attribute(format) \\
        && !__has_builtin(__builtin_return_address) && !__has_attribute(vector_size)
        int truthful;
        #endif";
    assert_lowers(text, &["@truthful"]);
}

#[test]
fn a_locked_atomic_lets_other_threads_work_come_into_view() {
    let text = "_Atomic struct { long a[3]; } from, to; void f(void) { to = from; }";
    assert_lowers(text, &["@__atomic_load", "@__atomic_store", "!nocallback"]);
    let text = "long double f(long double x) { return x * x; }";
    assert_lowers(text, &["nocallback"]);
}
