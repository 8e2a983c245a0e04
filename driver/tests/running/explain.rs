//! `--explain`: each example is run as it is shown.

use sysyc::Code;

use crate::Folder;

/// Runs the example that starts `text`, and gives its status and the codes that it is told.
fn run_example(text: &str) -> (i32, Vec<String>) {
    let (command, program) = text.split_once("`:\n\n").unwrap();
    let file = command.split(' ').find(|it| it.starts_with("a.")).unwrap();
    let lines = program
        .lines()
        .map(|it| it.strip_prefix("    ").unwrap_or(it));
    let folder = Folder::new();
    folder.write(file, &lines.collect::<Vec<_>>().join("\n"));
    let ran = folder.sysyc(&format!("{command} --message-format=json"));
    let codes = ran.stderr.lines().map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).expect(line);
        message["code"].as_str().expect(line).to_owned()
    });
    (ran.status, codes.collect())
}

#[test]
fn each_wrong_example_gives_its_code_and_each_right_one_none() {
    let mut faults = Vec::new();
    for code in Code::ALL {
        let text = Folder::new()
            .sysyc(&format!("--explain {code}"))
            .shows(0, &[code.summary()])
            .stdout;
        let (_, examples) = text.split_once("Wrong, with `sysyc ").expect(&text);
        let (wrong, right) = examples.split_once("Right, with `sysyc ").expect(&text);
        let (wrong, right) = (run_example(wrong), run_example(right));
        let is_error = code.name().starts_with('E');
        if wrong.1 != [code.name()] || (wrong.0 != 0) != is_error || right != (0, Vec::new()) {
            faults.push((code, wrong, right));
        }
    }
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
fn no_two_kinds_share_a_code() {
    assert!(Code::ALL.is_sorted_by(|a, b| a.name() < b.name()));
}

#[test]
fn a_message_shows_the_code_that_explains_it() {
    let folder = Folder::new();
    folder.write("a.sy", "int main() { return x; }");
    folder
        .sysyc("a.sy")
        .shows(1, &["error: `x` is not defined [E0201]"]);
    folder
        .sysyc("--explain e0201")
        .shows(0, &["E0201: a name is not defined"]);
    folder
        .sysyc("--explain E9999")
        .shows(2, &["there is no such code"]);
}
