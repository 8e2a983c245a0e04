//! No command loses a file to one of its outputs.

use std::fs;
use std::os::unix::fs::symlink;

use crate::Folder;

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::new();
    symlink("kept", folder.0.path().join("link")).unwrap();
    for (file, command) in [
        ("kept", "bench cases --baseline kept --html kept"),
        ("kept", "bench cases --baseline link --html cases/../kept"),
        ("kept", "bench cases --profile-use kept --save kept"),
        (
            "kept",
            "bench cases --against=--profile-use=kept --save kept",
        ),
        ("kept", "test cases --profile-use kept --junit kept"),
        ("kept", "test cases --runtime kept --junit link"),
        ("kept", "profile cases/sum.sy --profile-use kept -o kept"),
        ("kept", "profile cases/sum.sy --input kept --save kept"),
        (
            "sum.profile",
            "test cases --profile-use . --junit sum.profile",
        ),
        ("sum.profile", "cases/sum.sy --profile-use . -o sum.profile"),
        ("cases/sum.out", "bench cases --html cases/sum.out"),
    ] {
        folder.write(file, "precious");
        folder
            .sysyc(command)
            .shows(2, &["would overwrite the input"]);
        assert_eq!(folder.read(file), "precious", "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_output_replaces_standard_input() {
    let ran = Folder::new().sysyc("profile cases/sum.sy -o cases/sum.in");
    ran.shows(2, &["would overwrite the input"]);
}

#[test]
fn no_output_replaces_another_even_if_it_is_new() {
    let folder = Folder::new();
    for command in [
        "bench cases --save new --html new",
        "profile cases/sum.sy -o new --save cases/../new",
    ] {
        folder.sysyc(command).shows(2, &["would overwrite another"]);
        assert!(!fs::exists(folder.0.path().join("new")).unwrap());
    }
    folder
        .sysyc("bench cases --save /dev/null --html /dev/null")
        .shows(0, &[]);
}

#[test]
fn a_profile_can_be_renewed() {
    let folder = Folder::new();
    folder.sysyc("profile cases/sum.sy --save p").shows(0, &[]);
    folder
        .sysyc("profile cases/sum.sy --profile-use p --save p")
        .shows(0, &[]);
}
