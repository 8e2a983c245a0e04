//! `--jobs`.

use crate::Folder;

/// A program above the size from which threads start. Its functions call earlier ones and themselves,
/// and differ in size, in their loops and in what they write.
fn large_program() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = "int table[64];\nint f0(int a[], int n) { return a[0] + n; }\n".to_owned();
    for number in 1..FUNCTIONS {
        text += &format!("int f{number}(int a[], int n) {{ int i, s = n, own[8] = {{n}};\n");
        for _ in 0..random.usize(4..24) {
            let (callee, factor) = (random.usize(..=number), random.u32(3..99));
            let array = ["a", "own", "table"][random.usize(..3)];
            text += &match random.u8(..4) {
                0 => format!("if (n > 0) s = s + f{callee}({array}, n - 1);\n"),
                1 => format!(
                    "i = 0; while (i < n) {{ s = s * {factor} + {array}[i]; i = i + 1; }}\n"
                ),
                2 => format!("if (s % {factor} > 1) {array}[n] = s / {factor};\n"),
                _ => format!("s = (s + {array}[{}]) % {factor} * s;\n", factor % 8),
            };
        }
        text += "return s + own[1]; }\n";
    }
    let calls = (0..FUNCTIONS).map(|it| format!("putint(f{it}(table, n));\n"));
    text + "int main() { int n = getint() % 7 - 3;\n" + &calls.collect::<String>() + "return 0; }"
}

const FUNCTIONS: usize = 420;

#[test]
fn any_number_of_threads_gives_the_same_output() {
    let folder = Folder::new();
    folder.write("a.sy", &large_program());
    let compile = |jobs| {
        let options = "-O2 a.sy --stats --remarks=licm,regalloc --print-after=dce#4";
        folder.sysyc(&format!("{options} -j {jobs}")).shows(0, &[])
    };
    let alone = compile(1);
    let instructions = alone.stderr.lines().filter(|it| it.contains(" = "));
    assert!(instructions.count() > 40_000, "the program is too small");
    for jobs in [2, 5] {
        let shared = compile(jobs);
        assert!(shared.stdout == alone.stdout && shared.stderr == alone.stderr);
    }
    let expected = folder.sysyc("run -O0 a.sy").shows(0, &[]);
    assert!(folder.sysyc("run a.sy").stdout == expected.stdout);
    folder.sysyc("a.sy -j 0").shows(2, &["--jobs"]);
}
