//! Faults are planted in the IR, to show that the programs and the stress mode would find them.

use sysyc::{Emit, OptLevel, Options};
use sysyc_middle::ir::{self, BinaryOp, Builder, Function, InstData, Module, Type, UnaryOp, Value};

use super::{case, check, compile};

/// How many of the first seeds fail once `plant` has edited each function. None may fail without it.
fn caught(level: OptLevel, plant: fn(&mut Function, &Module)) -> usize {
    let mut lowering = Options::default();
    (lowering.emit, lowering.cool.stress) = (Emit::Ir, true);
    let fails = |&seed: &u64| {
        let (text, expected) = case(seed);
        let lowered = String::from_utf8(compile("a.cl", &text, &lowering).unwrap()).unwrap();
        assert_eq!(
            check("a.ir", &lowered, Options::for_level(level), &expected),
            Ok(())
        );
        let mut module = ir::parse(&lowered).unwrap();
        module
            .functions()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| _ = module.edit_body(id, plant));
        ir::verify(&module).unwrap();
        check(
            "a.ir",
            &module.to_string(),
            Options::for_level(level),
            &expected,
        )
        .is_err()
    };
    (0..12).filter(fails).count()
}

#[test]
fn a_missing_write_barrier_is_caught() {
    let drop_barriers = |function: &mut Function, module: &Module| {
        for inst in function.all_insts().collect::<Vec<_>>() {
            if function
                .data(inst)
                .callee()
                .is_some_and(|it| module.declaration(it).name == "cool_remember")
            {
                function.remove_inst(inst);
            }
        }
    };
    assert!(caught(OptLevel::O2, drop_barriers) > 0);
}

#[test]
fn a_dropped_root_is_caught() {
    /// The collector cannot see through this, and twice gives the address back.
    fn disguised(builder: &mut Builder<'_>, address: Value) -> Value {
        let bits = builder.unary(UnaryOp::PtrToInt, Type::I64, address);
        let flipped = builder.binary_with(BinaryOp::Xor, bits, -1);
        builder.unary(UnaryOp::IntToPtr, Type::Ptr, flipped)
    }
    let hide_variables = |function: &mut Function, _: &Module| {
        for inst in function.all_insts().collect::<Vec<_>>() {
            match *function.data(inst) {
                _ if function.accessed_type(inst) != Some(Type::Ptr) => {}
                InstData::Store { value, address } if function.as_alloca(address).is_some() => {
                    let hidden = disguised(&mut Builder::before(function, inst), value);
                    function.set_operand(inst, 0, hidden);
                }
                InstData::Load { ty, address } if function.as_alloca(address).is_some() => {
                    let builder = &mut Builder::before(function, inst);
                    let hidden = builder.load(ty, address);
                    let value = disguised(builder, hidden);
                    function.replace_with_value(inst, value);
                }
                _ => {}
            }
        }
    };
    assert!(caught(OptLevel::O0, hide_variables) > 0);
}
