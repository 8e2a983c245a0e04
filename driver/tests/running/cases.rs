//! `sysyc test` on the files of a case, as editors and other suites write them.

use std::fs;

use crate::Folder;

const PRINTS_5_RETURNS_3: &str = "int main() { putint(5); return 3; }";

#[test]
fn an_expected_output_may_have_a_mark_or_its_status_on_the_last_line() {
    let folder = Folder::new();
    for expected in ["\u{feff}5\r\n3\r\n", "53\n", "\u{feff}53"] {
        folder.write("a.out", expected);
        folder.write("a.sy", PRINTS_5_RETURNS_3);
        folder.sysyc("test a.sy").shows(0, &["1 passed"]);
        folder.write("a.sy", &PRINTS_5_RETURNS_3.replace('3', "4"));
        let wrong = folder.sysyc("test a.sy");
        wrong.shows(1, &[r#"exit status: expected "3", found "4""#]);
    }
}

#[test]
fn data_files_may_be_marked_utf8_or_utf16() {
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encoders {
        let folder = Folder::new();
        folder.write("a.json", include_str!("data/bench-1.json"));
        for name in ["cases/sum.in", "cases/sum.out", "a.json"] {
            let marked = encode(&format!("\u{feff}{}", folder.read(name)));
            fs::write(folder.0.path().join(name), marked).unwrap();
        }
        folder.sysyc("test cases").shows(0, &["1 passed"]);
        folder.sysyc("bench cases --baseline=a.json").shows(0, &[]);
    }
}

#[test]
fn a_program_may_print_a_mark() {
    let folder = Folder::new();
    folder.write(
        "a.sy",
        "int main() { putch(239); putch(187); putch(191); putch(65); }",
    );
    folder.write("a.out", "\u{feff}A\n0");
    folder.sysyc("test a.sy").shows(0, &["1 passed"]);
    folder.write("a.out", "A\n0");
    folder.sysyc("test a.sy").shows(1, &["line 1"]);
}
