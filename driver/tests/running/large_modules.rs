//! Large modules: `--jobs`, and the calls and branches of their objects.

use crate::Folder;
use crate::cc::project;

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

#[test]
fn the_near_calls_of_a_large_module_are_short_in_objects_and_in_assembly() {
    let Some(folder) = project("near calls") else {
        return;
    };
    // `wall` is longer than a `jal` reaches, and lies between `main` and some of its callees.
    let text = format!(
        "static int far(int x) {{ return x + 1; }}
         int shared(int x) {{ return x + 2; }}
         static int wall(int x) {{ int y = x; {} return far(x); }}
         static int near(int x) {{ if (x < 0) return 0; return x + 4; }}
         int main(void) {{ int s = shared(0); {} return far(wall(s)) % 256; }}",
        "y = y * y * y * y * y * y * y * y + 99999;".repeat(26_000),
        "if (s) s = near(s);".repeat(4000)
    );
    folder.write("a.c", &text);
    folder.sysyc("cc -S a.c").shows(0, &[]);
    let assembly = folder.read("a.s");
    assert_eq!(assembly.matches("jal sy$near").count(), 4000);
    assert_eq!(assembly.matches("jal ").count(), 4000);
    for file in ["a.c", "a.s"] {
        folder.build_and_run(file).shows(16004 % 256, &[]);
    }
}

#[test]
fn the_branches_of_a_long_object_are_as_short_as_the_assembler_makes_them() {
    let Some(folder) = project("short branches") else {
        return;
    };
    let tests = "if (x) x = x * 3 + 1;".repeat(8000);
    folder.write("a.c", &format!("int f(int x) {{ {tests} return x; }}"));
    folder.sysyc("cc -S a.c").shows(0, &[]);
    let [ours, theirs] = ["a.c", "a.s"].map(|file| {
        folder.sysyc(&format!("cc -c {file}")).shows(0, &[]);
        folder.run("riscv64-linux-gnu-size", "a.o").stdout
    });
    assert_eq!(ours, theirs);
}
