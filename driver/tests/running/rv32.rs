//! RV32 and Venus: what is refused, the runtime with no C library, and the form of the text.

use crate::{Folder, GCC, tools};

#[test]
fn what_rv32_lacks_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("float.sy", "int main() {\n  return getfloat();\n}");
    folder.write("a.c", "int main(void) { return 0; }");
    folder.write("a.cl", "class Main { main() : Int { 0 }; };");
    folder.write("byte.sy", "int main() { return getch(); }");
    for (command, status, cause) in [
        ("-march=rv32im float.sy", 1, "has no `f` extension"),
        ("run -march=rv32im float.sy", 1, "float.sy:2"),
        ("-march=rv32i float.sy", 2, "lacks the `m` extension"),
        ("-march=rv32gc -mabi=ilp32 float.sy", 2, "`ilp32d`"),
        ("cc -march=rv32gc -S a.c", 2, "C is compiled for RV64 only"),
        ("-march=rv32gc a.cl", 1, "Cool is compiled for RV64 only"),
        ("--venus byte.sy", 1, "`getch`"),
        (
            "--venus -march=rv32gc cases/sum.sy",
            1,
            "Venus runs `rv32im`",
        ),
        ("--venus -c cases/sum.sy", 2, "only plain assembly"),
    ] {
        let ran = folder.sysyc(command);
        assert!(
            ran.status == status && ran.stderr.contains(cause),
            "{command}: {ran:?}"
        );
    }
    folder
        .sysyc("-march=rv32im -mabi=ilp32 cases/sum.sy")
        .shows(0, &["rv32i"]);
}

#[test]
fn the_runtime_of_an_executable_agrees_with_the_simulators() {
    if tools::skips("the runtime for RV32", &[GCC, "qemu-riscv32"]) {
        return;
    }
    let folder = Folder::new();
    let program = "float f[999]; int a[9];
        int main() {
          starttime(); putarray(getarray(a), a); putfarray(getfarray(f), f); stoptime();
          putfloat(getfloat()); putch(getch()); return getch();
        }";
    folder.write("a.sy", program);
    let corners = "0 -0.0 .5 5. 0x1.8p+1 0XA 0x.00008p-132 0x1.000001p0 0x1.0000010001p0 0x1.000003p0 0x1.ffffffp127 \
                   16777217 16777219 16777217.00000000000000000001 3.4028235e38 3.4028236e38 1e39 1e999 7e-46 7.1e-46 1e-999 \
                   1.1754942e-38 1.1754943e-38 -INF infinity nan";
    let spread =
        (0..300).map(|it: i64| format!("{}e{}", it * 7_919_777 % 1_000_000_007, it % 90 - 55));
    let floats: Vec<String> = corners
        .split_whitespace()
        .map(str::to_owned)
        .chain(spread)
        .collect();
    let input = format!(
        "3 -2147483648 +7 2147483647 {} {} 1.5x",
        floats.len(),
        floats.join(" ")
    );
    folder.write("cases/sum.in", &input);
    let expected = folder.sysyc("run a.sy").shows(255, &["0x1.8p+0x"]).stdout;
    for flags in ["-march=rv32gc", "-march=rv32imafc -O0"] {
        let ran = folder.sysyc(&format!("run --runner=qemu {flags} a.sy"));
        assert_eq!(
            ran.shows(255, &["Timer@0003-0003: 0H-", "TOTAL: "]).stdout,
            expected
        );
    }
}

#[test]
fn a_rival_and_a_course_are_linked_without_a_c_library() {
    if tools::skips("linking for RV32", &[GCC, "qemu-riscv32"]) {
        return;
    }
    let folder = Folder::new();
    folder
        .sysyc("bench -march=rv32im --against gcc cases")
        .shows(0, &["vs gcc"]);
    folder.write(
        "a.sy",
        "// Input: 4 5\n// Output: 9\nint main() { write(read() + read()); return 0; }",
    );
    for flags in [
        "",
        "--runner=qemu",
        "--runner=interp",
        "--venus",
        "--runner=qemu -march=rv64gc",
    ] {
        folder
            .sysyc(&format!("test --course=zju a.sy {flags}"))
            .shows(0, &["1 passed"]);
    }
}

#[test]
fn venus_gets_only_what_it_reads() {
    let folder = Folder::new();
    let program = "int a0[40] = {1, 2}, zero[3], late[30];
        int sp(int n) { if (n < 2) return n; return sp(n - 1) + zero[n % 3] + a0[n]; }
        int main() { int n = read(), i = 0; while (i < n % 30) { a0[i] = read() + i; late[i] = a0[i]; i = i + 1; } zero[n % 3] = 5 + late[n % 7]; write(sp(n % 40 + 9) / 7); return 3; }";
    folder.write("a.sy", program);
    const DIRECTIVES: [&str; 4] = [".text", ".data", ".globl", ".word"];
    folder.write("cases/sum.in", "1000 4 5 6");
    let expected = folder.sysyc("run --course=zju a.sy").shows(3, &[]).stdout;
    for level in ["-O0", "-O2"] {
        folder
            .sysyc(&format!("--course=zju a.sy a.s --venus {level}"))
            .shows(0, &[]);
        let text = folder.read("a.s");
        let is_known = |word: &str| match word.starts_with('.') {
            true => DIRECTIVES.contains(&word),
            false => !word.contains(['.', '%', '+', '@', '"']),
        };
        assert!(
            text.split_whitespace().all(is_known) && text.contains("ecall"),
            "{text}"
        );
        let ran = folder.sysyc(&format!(
            "run --course=zju --venus --verify-each {level} a.sy"
        ));
        assert_eq!(ran.shows(3, &[]).stdout, expected);
    }
}
