//! `sysyc profile`, and `--profile-use`.

use crate::{Folder, SUM};

#[test]
fn cycles_are_traced_to_functions_loops_and_lines() {
    let ran = Folder::new()
        .sysyc("profile cases/sum.sy -O0")
        .shows(0, &["lines 13-16, in main"]);
    let mispredictions = |text| ran.row(text)[3].parse::<u32>().unwrap();
    assert!(mispredictions("6: if (seed > 1000)") > 300, "{ran:?}");
    assert!(mispredictions("13: while (n > 0)") < 10, "{ran:?}");
    // Inlined code still counts for the function that it was written in.
    Folder::new()
        .sysyc("profile cases/sum.sy")
        .shows(0, &["  noise\n", "  main\n"]);
}

#[test]
fn the_rows_of_functions_and_of_lines_add_up_to_the_whole_run() {
    let folder = Folder::new();
    folder.write("sort.sy", include_str!("../../../examples/sort.sy"));
    folder.write("cases/sum.in", include_str!("../../../examples/sort.in"));
    // `twice` becomes a function for each shape.
    let shapes = "tensor int twice(tensor int t[]) { return t + t; }\n\
                  int main() { tensor int a[2] = {1, 2}; tensor int b[3] = {3, 4, 5};\n\
                  a = twice(a); b = twice(b); return a[1] + b[2]; }";
    folder.write("shapes.sy", shapes);
    for options in ["sort.sy", "sort.sy -O0", "sort.sy --top=1", "shapes.sy -O0"] {
        let ran = folder.sysyc(&format!("profile {options}")).shows(0, &[]);
        let count = |text: &str| text.replace(',', "").parse::<u64>().unwrap();
        let totals: Vec<&str> = ran.row("On the model")[5..]
            .iter()
            .step_by(2)
            .copied()
            .collect();
        let parts: Vec<&str> = ran.stdout.split("\n\n").collect();
        for table in [parts[1], parts[3]] {
            for (column, total) in (1..).zip(&totals) {
                let rows = table.lines().skip(1);
                let cells = rows.map(|it| count(it.split_whitespace().nth(column).unwrap()));
                assert_eq!(cells.sum::<u64>(), count(total), "{}", ran.stdout);
            }
        }
    }
}

#[test]
fn a_profile_gives_branches_their_odds() {
    let folder = Folder::new();
    folder
        .sysyc("profile cases/sum.sy --save=cases/sum.profile")
        .shows(0, &[]);
    let ran = folder.sysyc("cases/sum.sy --emit=ir --profile-use=cases/sum.profile");
    let ran = ran.shows(0, &["odds 99, misses 0"]);
    folder.write("a.ir", &ran.stdout);
    assert_eq!(folder.sysyc("a.ir --emit=ir").stdout, ran.stdout);
    folder
        .sysyc("test cases --profile-use=cases -Werror")
        .shows(0, &["1 passed"]);

    // A limit is guessed to be seldom passed. This one is, half the time.
    let remarks = "-O2 -S cases/sum.sy --remarks=if-convert";
    folder.write(
        "cases/sum.sy",
        &SUM.replace("odd + 3", "odd * 5 + seed / 8"),
    );
    folder.sysyc(remarks).shows(0, &["branch kept"]);
    folder.sysyc("profile cases/sum.sy --save=p").shows(0, &[]);
    folder
        .sysyc(&format!("{remarks} --profile-use=p"))
        .shows(0, &["replaced by selects"]);
}

/// Never change this sample: users have files like it.
#[test]
fn a_profile_of_version_1_opens_and_goes_stale() {
    let folder = Folder::new();
    folder.write("p", include_str!("data/profile-1.json"));
    folder.write("moved.sy", &format!("// A new line.\n{SUM}"));
    let ran = folder
        .sysyc("moved.sy --emit=ir --profile-use=p")
        .shows(0, &["odds 99"]);
    assert_eq!(ran.stderr, "");
    folder.write("changed.sy", &SUM.replace("seed > 1000", "seed < 5"));
    folder.sysyc("run changed.sy --profile-use=p").shows(
        0,
        &["500500", "stale, and is not used for `noise` [W0801]\n"],
    );
    folder.write("changed.out", "0\n0");
    folder
        .sysyc("test changed.sy --profile-use=p")
        .shows(0, &["the profile of changed.sy is stale"]);
    folder
        .sysyc("cases/sum.sy --profile-use=cases/sum.in")
        .shows(1, &["not written by"]);
}

#[test]
fn a_loop_that_was_seen_to_be_long_is_unrolled_more() {
    let folder = Folder::new();
    let program = "int a[1000];\nint main() {\nint n = getint(), i = 0;\n\
                   while (i < n) { a[i] = a[i] + i; i = i + 1; }\nputarray(n, a);\n}";
    folder.write("a.sy", program);
    let remarks = "-O2 -S a.sy --remarks=loop-unroll";
    folder.sysyc(remarks).shows(0, &["unrolled by 4"]);
    for (iterations, remark) in [("1000", "unrolled by 8"), ("1", "few iterations")] {
        folder.write("iterations", iterations);
        folder
            .sysyc("profile a.sy --input=iterations --save=p")
            .shows(0, &[]);
        folder
            .sysyc(&format!("{remarks} --profile-use=p"))
            .shows(0, &[remark]);
    }
}

/// A chain of tests of `x`, which is mostly `hot`. Its other values are the edges of every range.
fn chain(random: &mut fastrand::Rng) -> String {
    let tests: String = (0..random.usize(2..10))
        .map(|arm| {
            let operator = ["==", "==", "==", "==", "<", ">=", "!="][random.usize(..7)];
            let number = random.i32(-6..7);
            let work = ["", "putch(65);", "s = s * 3;"][arm % 3];
            format!("if (x {operator} {number}) {{ s = s + {arm}; {work} }} else ")
        })
        .collect();
    format!(
        "{{ int i = 0, s = 0; while (i < 300) {{
             int x = {hot}; if (i < 19) x = values[i]; values[19] = x; x = values[19 + zero];
             {tests} s = s - 1;
             s = s % 1000; putint(s); i = i + 1; }} }}\n",
        hot = random.i32(-7..8)
    )
}

#[test]
fn tests_that_a_profile_reorders_choose_as_before() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(1);
    let chains: String = (0..40).map(|_| chain(&mut random)).collect();
    let program = format!(
        "int values[20] = {{-2147483647 - 1, 2147483647, -8, -7, -6, -5, -4, -3, -2, -1,
                            0, 1, 2, 3, 4, 5, 6, 7, 8}};
         int main() {{ int zero = getint() - 1000;\n{chains} return 0; }}"
    );
    folder.write("a.sy", &program);
    folder.sysyc("profile a.sy --save p").shows(0, &[]);
    let remarks = "-O2 -S --remarks=form-switch a.sy";
    let guided = folder.sysyc(&format!("{remarks} --profile-use p"));
    guided.shows(0, &["tests reordered", "tests kept"]);
    assert!(
        !folder
            .sysyc(remarks)
            .shows(0, &[])
            .stderr
            .contains("profile")
    );
    let expected = folder.sysyc("run a.sy -O0").shows(0, &[]);
    let ran = folder.sysyc("run a.sy --profile-use p --verify-each");
    assert_eq!(ran.shows(0, &[]).stdout, expected.stdout);
}
