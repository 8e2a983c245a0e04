//! The text form round-trips, and ill-formed text gets a message that points at its line.

use sysyc_middle::ir::parse;

const EVERY_FORM: &str = include_str!("data/every_form.ir");

#[test]
fn printing_gives_back_what_was_parsed() {
    assert_eq!(parse(EVERY_FORM).unwrap().to_string(), EVERY_FORM);
}

#[test]
fn each_fault_is_reported_on_its_line() {
    let faults = [
        (
            "add i32 %sum, %i",
            "add i32 %sum, %i.1",
            "does not dominate",
        ),
        ("add i32 %sum, %i", "add i32 %sum, %f", "has type f32"),
        ("add i32 %sum, %i", "fadd i32 %sum, %i", "does not take i32"),
        ("add i32 %sum, %i", "add i32 %sum, %what", "is not defined"),
        ("%slot = elem", "%i = elem", "defined twice"),
        (
            "[0, entry], [%i.1, loop]",
            "[0, entry]",
            "no value comes from `loop`",
        ),
        ("[%i.1, loop]", "[%i.1, done]", "not a predecessor"),
        ("[%i.1, loop]", "[%i.1, entry]", "lists `entry` twice"),
        ("%minus = fneg f32 %f", "%minus = phi f32", "a phi follows"),
        (
            "%last = ptradd %a, 12",
            "%last = alloca i32",
            "outside the entry",
        ),
        ("ret i32 10", "br entry", "goes to the entry"),
        ("br loop", "br nowhere", "no block `nowhere`"),
        ("ret i32 10", "ret void", "another result type"),
        (
            "ret i32 10",
            "ret i32 1 ret i32 2",
            "follows the terminator",
        ),
        ("@pick(i32 7, ptr %p)", "@pick(i32 7)", "takes 2 arguments"),
        ("store f32 %minus", "store i1 true", "cannot hold i1"),
        ("2: 1, 7", "2: 1, 2", "listed twice"),
        ("clear %a, 16", "clear %a, 15", "multiple of 4"),
        ("6: 0x7fc00000", "7: 0x7fc00000", "no element 8"),
        ("[2 x i64]", "[300000000 x i64]", "an object takes"),
    ];
    for (right, wrong, expected) in faults {
        let text = EVERY_FORM.replacen(right, wrong, 1);
        let error = parse(&text).err().expect(wrong);
        assert!(error.message.contains(expected), "{wrong}: {error}");
        let line = |offset: usize| text[..offset].matches('\n').count();
        let edited = line(EVERY_FORM.find(right).unwrap());
        assert_eq!(line(error.span.start as usize), edited, "{wrong}: {error}");
    }
}
