//! Any bytes give Cool's front end either well-formed IR or an error that can be shown.

use sysyc::{Emit, OptLevel, Options};
use sysyc_frontend::limits::MAX_NESTING;
use sysyc_frontend::{Renderer, Severity};
use sysyc_testsuite::{find_files, mutation, workspace_root};

#[rustfmt::skip]
const DICTIONARY: &[&str] = &[
    "class ", "inherits ", "if ", "then ", "else ", " fi", "while ", " loop ", " pool", "let ", " in ", "case ", " of ", " esac",
    "new ", "isvoid ", "not ", "true", "self", "SELF_TYPE", "Object", "Int", "Bool", "String", "IO", "Main", "main", ".copy()",
    "abort()", "<-", "=>", "<=", "=", "+", "/", "~", "@", ".", ",", ":", ";", "(", ")", "{", "}", "0", "2147483648", "\"", "\\",
    "(*", "*)", "--", "\n", "\r", "\0", "é", "\u{FEFF}",
];

fn is_accepted(bytes: &[u8], options: &Options) -> bool {
    let compiled = sysyc::compile("mutant.cl", bytes, options).unwrap();
    let has_error = compiled
        .diagnostics
        .iter()
        .any(|it| it.severity == Severity::Error);
    assert!(has_error || compiled.output.is_some());
    let renderer = Renderer::new(compiled.source.as_ref(), false);
    // Only the remark that more errors are not shown has no place.
    for diagnostic in compiled
        .diagnostics
        .iter()
        .filter(|it| !it.message.starts_with("only "))
    {
        let mut shown = Vec::new();
        renderer.render(diagnostic, &mut shown).unwrap();
        let shown = String::from_utf8(shown).unwrap();
        assert!(shown.contains("mutant.cl:"), "{shown}");
    }
    !has_error
}

fn emitting(emit: Emit) -> Options {
    let mut options = Options::for_level(OptLevel::O0);
    (options.emit, options.verify_each) = (emit, true);
    options
}

#[test]
fn any_bytes_give_a_module_or_an_error() {
    let corpus: Vec<Vec<u8>> = ["testsuite/cool", "testsuite/files/cool", "examples"]
        .iter()
        .flat_map(|folder| find_files(&workspace_root().join(folder), &["cl"]))
        .map(|path| std::fs::read(path).unwrap())
        .collect();
    let (mut outcomes, stages) = ([0; 2], [Emit::Tokens, Emit::Ast, Emit::Ir].map(emitting));
    mutation::for_each_mutant(&corpus, DICTIONARY, |bytes| {
        let [.., is_lowered] = stages.each_ref().map(|options| is_accepted(bytes, options));
        outcomes[usize::from(is_lowered)] += 1;
    });
    assert!(
        !outcomes.contains(&0),
        "the mutants do not reach both outcomes"
    );
    assert!(!is_accepted(b"", &stages[2]));
}

#[test]
fn nesting_has_a_limit_and_length_has_none() {
    let accepts = |body: String| {
        let text = format!("class Main {{ main() : Int {{ {body} }}; }};");
        is_accepted(text.as_bytes(), &emitting(Emit::Ir))
    };
    for (open, close) in [
        ("(", ")"),
        ("~", ""),
        ("{ ", "; }"),
        ("let x : Int in ", ""),
        ("if true then 1 else ", " fi"),
    ] {
        let nest = |depth: usize| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert!(accepts(nest(MAX_NESTING - 1)), "{open}");
        assert!(!accepts(nest(MAX_NESTING + 1)), "{open}");
    }
    assert!(accepts(format!("1{}", " + 1".repeat(10 * MAX_NESTING))));
    assert!(accepts(format!("1{}", ".copy()".repeat(10 * MAX_NESTING))));
}
