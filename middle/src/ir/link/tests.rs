use super::link;
use crate::ir::{parse, verify};

/// The text of the linked module, in which only `needed` and `main` are used from outside.
fn linked(texts: &[&str], needed: &[&str]) -> Result<String, String> {
    let modules = texts.iter().map(|it| parse(it).unwrap()).collect();
    let is_needed = |name: &str| name == "main" || needed.contains(&name);
    let whole = link(modules, &is_needed).map_err(|it| it.message)?;
    verify(&whole).unwrap();
    Ok(whole.to_string())
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in\n{text}");
    }
}

const CALLER: &str =
    "declare i32 @f()\ndefine i32 @main() {\nentry:\n%a = call i32 @f()\nret i32 %a\n}";
const STRONG: &str = "define i32 @f() {\nentry:\nret i32 1\n}";
const WEAK: &str =
    "declare i32 @f(), weak, alias @body\ndefine local i32 @body() {\nentry:\nret i32 2\n}";

#[test]
fn only_what_is_needed_stays_exported() {
    let text = linked(&[CALLER, STRONG], &[]).unwrap();
    assert_holds(&text, &["define internal i32 @f()", "define i32 @main()"]);
    assert_holds(
        &linked(&[CALLER, STRONG], &["f"]).unwrap(),
        &["define i32 @f()"],
    );
    let assembly = "declare void @a() = assembly \"call f\"";
    assert_holds(
        &linked(&[STRONG, assembly], &[]).unwrap(),
        &["define i32 @f()"],
    );
}

#[test]
fn private_names_may_clash_with_any() {
    let first = "@n = global i32 {1}\ndefine internal ptr @f() {\nentry:\nret ptr @n\n}";
    let second = "@n = global i32 {2}\ndefine ptr @f() {\nentry:\nret ptr @n\n}";
    let text = linked(&[first, second], &["f"]).unwrap();
    let bodies = [
        "@f.1() {\nentry:\n  ret ptr @n\n",
        "@f() {\nentry:\n  ret ptr @n.1\n",
    ];
    assert_holds(&text, &bodies);
}

#[test]
fn a_definition_wins_over_a_weak_one() {
    let text = linked(&[WEAK, CALLER, STRONG], &[]).unwrap();
    assert_holds(&text, &["call i32 @f()", "define internal i32 @f()"]);
    assert_eq!(
        linked(&[STRONG, STRONG], &[]).unwrap_err(),
        "`f` is defined twice"
    );
}

#[test]
fn a_weak_definition_is_called_directly_unless_it_may_be_replaced() {
    assert_holds(
        &linked(&[CALLER, WEAK], &[]).unwrap(),
        &["call i32 @body()"],
    );
    let text = linked(&[CALLER, WEAK], &["f"]).unwrap();
    assert_holds(&text, &["call i32 @f()", "weak", "alias @body"]);
}

#[test]
fn a_reference_is_weak_only_if_all_are() {
    let weak = "declare i32 @f(), weak";
    assert!(linked(&[weak, weak], &[]).unwrap().contains("weak"));
    assert!(!linked(&[weak, CALLER], &[]).unwrap().contains("weak"));
}

#[test]
fn a_call_with_other_types_goes_through_the_address() {
    let other = "define i64 @f(i64 %x) {\nentry:\nret i64 %x\n}";
    let text = linked(&[CALLER, other], &[]).unwrap();
    assert_holds(&text, &["call i32 @.call(ptr @f)", "define local i64 @f("]);
    let data = "@f = exported global i32 {7}";
    assert_holds(
        &linked(&[CALLER, data], &[]).unwrap(),
        &["call i32 @.call(ptr @f)"],
    );
}

#[test]
fn addresses_in_data_follow_their_symbols() {
    let table = "@x = global outside\ndeclare i32 @f()\n\
                 @table = exported global data 16 {0: @f, 8: @x +4}";
    let text = linked(
        &["@x = exported global [2 x i32]", table, STRONG],
        &["table"],
    )
    .unwrap();
    assert_holds(
        &text,
        &[
            "{0: @f, 8: @x +4}",
            "define local i32 @f()",
            "@x = global [2",
        ],
    );
}

#[test]
fn a_promise_holds_only_while_it_is_true_of_the_whole() {
    let leaf = "declare nocallback nocapture void @g()";
    assert_holds(
        &linked(&[leaf, STRONG], &[]).unwrap(),
        &["nocallback nocapture"],
    );
    assert_holds(
        &linked(&[leaf, STRONG], &["f"]).unwrap(),
        &["declare nocapture void"],
    );
    assert_holds(
        &linked(&[leaf, "declare void @g()"], &[]).unwrap(),
        &["declare void"],
    );
}

#[test]
fn a_variable_is_thread_local_for_all_or_for_none() {
    let error = linked(
        &[
            "@x = global outside",
            "@x = exported thread_local global i32",
        ],
        &[],
    );
    assert!(error.unwrap_err().contains("thread-local in one module"));
}

#[test]
fn a_private_name_in_assembly_must_keep_its_meaning() {
    let private = "@x = global i32, used";
    let reader = "@x = global i32, used\ndeclare void @text() = assembly \"lw t0, x\"";
    assert_holds(&linked(&[private, private], &[]).unwrap(), &["@x.1"]);
    assert_holds(&linked(&[reader, STRONG], &[]).unwrap(), &["@x ="]);
    let error = linked(&[private, reader], &[]).unwrap_err();
    assert!(error.contains("several meanings"), "{error}");
}
