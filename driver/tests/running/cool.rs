//! Cool, through each tool: how its programs stop, and what its collector needs.

use std::process::Command;

use crate::{Folder, GCC, QEMU, Ran, tools};

const CELL: &str = "class Cell {
    number : Int;
    next : Cell;
    init(n : Int, c : Cell) : Cell { { number <- n; next <- c; self; } };
    number() : Int { number };
    next() : Cell { next };
    endless(n : Int) : Int { 1 + endless(n + 1) };
    deep(n : Int) : Int { if n < 0 then 0 else let m : Int <- deep(n + 1) in m * m + n fi };
    round(c : Cell) : Int { c.round(self) };
};
class Other inherits Cell { round(c : Cell) : Int { (new Cell).round(c.next()) }; next() : Cell { self }; };";

/// A program of two files, in which `work` stands on line 3 of `main.cl`.
fn project(work: &str) -> Folder {
    let folder = Folder::new();
    folder.write("cell.cl", CELL);
    let main = format!(
        "class Main inherits IO {{ cell : Cell; other : Cell; i : Int;\nmain() : Object {{ {{\n{work};\n}} }}; }};"
    );
    folder.write("main.cl", &main);
    folder
}

#[test]
fn a_program_that_stops_gives_its_output_its_cause_and_its_line() {
    let failures = [
        ("cell.next()", "main.cl:3: dispatch on void"),
        ("cell@Cell.next()", "main.cl:3: dispatch on void"),
        (
            "case cell of c : Cell => 0; esac",
            "main.cl:3: `case` on void",
        ),
        (
            "case i of c : Cell => 0; esac",
            "main.cl:3: `case` has no branch for an object of class Int",
        ),
        ("1 / i", "main.cl:3: division by zero"),
        ("\"abc\".substr(2, 2)", "main.cl:3: `substr` out of range"),
        ("\"abc\".substr(~1, 1)", "main.cl:3: `substr` out of range"),
        (
            "\"abc\".substr(2, 2147483647)",
            "main.cl:3: `substr` out of range",
        ),
        (
            "abort()",
            "main.cl:3: `abort` was called on an object of class Main",
        ),
        ("(new Cell).endless(0)", "cell.cl:7: out of stack"),
        (
            "(new Cell).round(if in_int() < 0 then new Other else new Cell fi)",
            "cell.cl:9: out of stack",
        ),
        ("out_int((new Cell).deep(0))", "cell.cl:8: out of stack"),
        (
            "while true loop cell <- (new Cell).init(1, cell) pool",
            "main.cl:3: out of heap",
        ),
        (
            "let s : String <- \"ab\" in while true loop s <- s.concat(s) pool",
            "main.cl:3: out of heap",
        ),
    ];
    for (work, message) in failures {
        let folder = project(&format!("out_string(\"so far\"); {work}"));
        for level in ["-O0", "-O2"] {
            let ran = folder.sysyc(&format!("run {level} --max-memory=64M cell.cl main.cl"));
            assert_eq!(
                (ran.status, &*ran.stdout, ran.stderr.trim_end()),
                (1, "so far", message),
                "{work} at {level}"
            );
        }
    }
}

fn peak_bytes(ran: &Ran) -> usize {
    let line = ran
        .stderr
        .lines()
        .find_map(|it| it.strip_prefix("peak of the heap: "));
    line.and_then(|it| it.strip_suffix(" KiB"))
        .unwrap()
        .parse::<usize>()
        .unwrap()
        << 10
}

#[test]
fn short_lived_objects_need_little_room() {
    let work = "while i < 50000000 loop { other <- cell; cell <- (new Cell).init(i <- i + 1, let none : Cell in none); } pool; out_int(other.number())";
    let ran = project(work)
        .sysyc("run --gc=stats main.cl cell.cl")
        .shows(0, &["49999999", " minor, ", " us at most"]);
    assert!(peak_bytes(&ran) <= 32_000_000, "{}", ran.stderr);
}

#[test]
fn a_long_list_stays_whole_in_three_times_its_size() {
    // Garbage lies between its cells, and some of that lives long enough to grow old.
    let work = "while i < 5000000 loop {
            cell <- (new Cell).init(i <- i + 1, cell);
            other <- (new Cell).init(0, if i / 50000 * 50000 = i then cell else other fi);
            if i / 100000 * 100000 = i then other <- new Cell else 0 fi;
        } pool;
        while if isvoid cell then false else cell.number() = i fi loop { cell <- cell.next(); i <- i - 1; } pool;
        out_string(\"left: \").out_int(i)";
    let ran = project(work)
        .sysyc("run --gc=stats main.cl cell.cl")
        .shows(0, &["left: 0"]);
    assert!(peak_bytes(&ran) <= 3 * 16 * 5_000_000, "{}", ran.stderr);
}

#[test]
fn the_gaps_between_objects_that_the_stack_holds_are_used_again() {
    for (garbage, times) in [("new Cell", 60), ("text.concat(text)", 1)] {
        let folder = project("out_int((new Deep).down(50000))");
        let deep = format!(
            "class Deep {{
                text : String <- \"{}\";
                litter : Object;
                down(n : Int) : Int {{
                    if n = 0 then 0 else let mine : Cell <- (new Cell).init(1, new Cell), i : Int in {{
                        litter <- mine;
                        while i < {times} loop {{ litter <- {garbage}; i <- i + 1; }} pool;
                        down(n - 1) + mine.number();
                    }} fi
                }};
            }};",
            "x".repeat(500)
        );
        folder.write("deep.cl", &deep);
        let ran = folder
            .sysyc("run --gc=stats main.cl cell.cl deep.cl")
            .shows(0, &["50000"]);
        // A block for each would be 100 MB. The nursery grows with the stack, and is most of this.
        assert!(peak_bytes(&ran) <= 30_000_000, "{}", ran.stderr);
    }
}

#[test]
fn an_executable_needs_no_other_tool() {
    let folder = project("out_int((new Cell).init(in_int(), cell).number() + 1)");
    let mut sysyc = Command::new(env!("CARGO_BIN_EXE_sysyc"));
    sysyc
        .args(["-O2", "--emit=exe", "main.cl", "cell.cl"])
        .env("PATH", "");
    assert!(sysyc.current_dir(&folder.0).status().unwrap().success());
    folder.sysyc("run a.out").shows(0, &["1001"]);
    if !tools::skips("a Cool executable under QEMU", &[QEMU, GCC]) {
        folder.run(QEMU, "a.out").shows(0, &["1001"]);
        // An object and assembly hold the runtime too.
        for options in ["-c -o whole.o", "-S -g -o whole.s"] {
            folder
                .sysyc(&format!("-O2 main.cl cell.cl {options}"))
                .shows(0, &[]);
            folder
                .run(GCC, &format!("-static {}", &options[options.len() - 7..]))
                .shows(0, &[]);
            folder.run(QEMU, "a.out").shows(0, &["1001"]);
        }
    }
}

#[test]
fn every_tool_takes_cool() {
    let work = "let n : Int <- in_int() in while i < n loop cell <- (new Cell).init(i <- i + 1, cell) pool; out_int(cell.next().number())";
    let folder = project(work);
    let with = |command: &str| folder.sysyc(&format!("{command} main.cl cell.cl"));
    with("run --check").shows(0, &["999"]);
    with("bisect --input=cases/sum.in").shows(0, &[]);
    with("profile --save=p").shows(0, &["Main.main", "Cell.init"]);
    with("-O2 --profile-use=p -Werror --remarks=inline -S -o -").shows(0, &["`Cell.init` inlined"]);
    with("-O2 --emit=html").shows(0, &["Cell.init"]);
    with("--filter-func=Cell -Werror --emit=dot").shows(0, &["Cell.init"]);
    with("--emit=exe --runtime=cases/sum.sy").shows(2, &["not for Cool"]);
    folder
        .sysyc("--gc=stress cases/sum.sy")
        .shows(2, &["only for a source in Cool"]);
    with("--emit=ast").shows(0, &["class Main inherits IO", "class Cell"]);
    folder.write("dump.ir", &with("-O2 --emit=ir").shows(0, &[]).stdout);
    folder.sysyc("run dump.ir").shows(0, &["999"]);

    folder.write("cases/list.cl", &(folder.read("main.cl") + CELL));
    folder.write("cases/list.in", "7");
    folder.write("cases/list.out", "6\n0\n");
    folder.sysyc("test cases").shows(0, &["2 passed"]);
    folder
        .sysyc("bench cases --against=-O0")
        .shows(0, &["list"]);
}

#[test]
fn a_fault_is_shown_in_its_own_file() {
    let folder = project("cell.nxet()");
    folder
        .sysyc("cell.cl main.cl")
        .shows(1, &["main.cl:3:6", "did you mean `next`?"]);
    folder.write("cell.cl", "(* open");
    let ran = folder
        .sysyc("cell.cl main.cl")
        .shows(1, &["cell.cl:1:1", "never closed"]);
    assert!(!ran.stderr.contains("main.cl"), "{}", ran.stderr);
}
