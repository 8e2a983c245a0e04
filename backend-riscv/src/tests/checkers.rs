//! Tests that each checker refuses the faults that it is there to find.

use crate::mir::{Function, Inst, MachineModule, Opcode, Reg, RegSet, Regions, Symbol, VectorReg};
use crate::verify::{
    check_allocation, check_order, check_schedule, check_structure, check_vectors,
};
use crate::{Allocator, Options, compile};
use sysyc_middle::ir::parse;
use sysyc_middle::pass::{Decision, Observer, PassInfo, Report};

/// With three registers, `%a` must be spilled around the call, and the loop swaps two values.
const PROGRAM: &str = "
@g = global [8 x i32]
declare void @effect()
define i32 @f(i32 %a, i32 %b, ptr %p) {
entry:
  store i32 %a, %p
  %first = load i32, @g
  br loop
loop:
  %x = phi i32 [%first, entry], [%y, loop]
  %y = phi i32 [%b, entry], [%x, loop]
  %more = icmp slt i32 %x, %y
  br %more, loop, done
done:
  call void @effect()
  %sum = sub i32 %a, %x
  ret i32 %sum
}
define ptr @address_of_g() {
entry:
  ret ptr @g
}";

const VECTOR_PROGRAM: &str = "
define void @f(i64 %n, ptr %p, ptr %q) {
entry:
  %lanes = vector length i64 (i64 %n)
  %a = vector load vi32 (i64 %lanes, ptr %p, i64 4)
  %b = vector load vi32 (i64 %lanes, ptr %q, i64 4)
  %less = vector slt vi1 (i64 %lanes, vi32 %a, vi32 %b)
  %gap = vector sub vi32 (i64 %lanes, vi32 %a, vi32 %b)
  vector store void (i64 %lanes, ptr %p, i64 4, vi32 %gap, vi1 %less)
  ret void
}";

/// Keeps the function as it was before and after one pass.
struct Snapshots(&'static str, Vec<Function>);

impl Observer<MachineModule> for Snapshots {
    fn before(&mut self, pass: PassInfo, unit: &MachineModule) -> Decision {
        self.after(pass, unit, &Report::default());
        Decision::Run
    }

    fn after(&mut self, pass: PassInfo, unit: &MachineModule, _: &Report) {
        if pass.name == self.0 {
            self.1.push(unit.functions[0].clone());
        }
    }
}

fn around(pass: &'static str, allocator: Allocator) -> [Function; 2] {
    around_in(PROGRAM, pass, &super::options_for(8, allocator))
}

fn around_in(program: &str, pass: &'static str, options: &Options) -> [Function; 2] {
    let mut snapshots = Snapshots(pass, Vec::new());
    compile(&parse(program).unwrap(), options, &mut snapshots).unwrap();
    [snapshots.1[0].clone(), snapshots.1[1].clone()]
}

/// A copy of `function` for each instruction that passes `test`, with `edit` made there.
fn mutants(
    function: &Function,
    test: impl Fn(&Inst) -> bool,
    edit: impl Fn(&mut Vec<Inst>, usize),
) -> Vec<Function> {
    let mut mutants = Vec::new();
    for (block, data) in function.iter() {
        for index in (0..data.insts.len()).filter(|&it| test(&data.insts[it])) {
            let mut mutant = function.clone();
            edit(&mut mutant.blocks[block].insts, index);
            mutants.push(mutant);
        }
    }
    assert!(!mutants.is_empty());
    mutants
}

#[test]
fn the_allocation_checker_refuses_lost_and_misplaced_values() {
    let [before, after] = around("regalloc", Allocator::Coloring);
    let allowed = super::options_for(8, Allocator::Coloring).allocatable;
    assert_eq!(check_allocation(&before, &after, allowed), Ok(()));
    let remove = |insts: &mut Vec<Inst>, index| _ = insts.remove(index);
    let swap_operands = |insts: &mut Vec<Inst>, index: usize| {
        let inst = &mut insts[index];
        (inst.rs1, inst.rs2) = (inst.rs2, inst.rs1);
    };
    let skip_reload = |insts: &mut Vec<Inst>, index: usize| {
        insts[index] = Inst::copy(insts[index].rd, Reg::physical(10));
    };
    // The value arrives, but by way of a register that later code may overwrite.
    let detour = |insts: &mut Vec<Inst>, index: usize| {
        let to = std::mem::replace(&mut insts[index].rd, Reg::SCRATCH);
        insts.insert(index + 1, Inst::copy(to, Reg::SCRATCH));
    };
    let is_reload = |inst: &Inst| inst.op == Opcode::Ld;
    let faults = [
        mutants(
            &after,
            |inst| inst.is_copy() || inst.slot().is_some(),
            remove,
        ),
        mutants(
            &after,
            |inst| matches!(inst.op, Opcode::Subw | Opcode::Blt),
            swap_operands,
        ),
        mutants(&after, is_reload, skip_reload),
        mutants(&after, is_reload, detour),
    ];
    for (number, mutant) in faults.iter().flatten().enumerate() {
        assert!(
            check_allocation(&before, mutant, allowed).is_err(),
            "mutant {number}"
        );
    }
}

#[test]
fn the_vector_checker_refuses_misplaced_results_and_lost_masks() {
    let options = Options {
        isa: "rv64gcv".parse().unwrap(),
        ..super::options_for(8, Allocator::Linear)
    };
    let [before, after] = around_in(VECTOR_PROGRAM, "vector-regalloc", &options);
    assert_eq!(check_vectors(&before, &after), Ok(()));
    let has_result = |inst: &Inst| match inst.symbol {
        Symbol::Vectors(operands) => operands.written(inst.op).is_some(),
        _ => false,
    };
    // The next register starts no group, and the next group is not the one that is read.
    for distance in [1, 8] {
        let misplace = |insts: &mut Vec<Inst>, index: usize| {
            if let Symbol::Vectors(operands) = &mut insts[index].symbol {
                operands.result = operands
                    .result
                    .map(|it| VectorReg::new(it.number() ^ distance));
            }
        };
        for mutant in mutants(&after, has_result, misplace) {
            assert!(check_vectors(&before, &mutant).is_err());
        }
    }
    let is_masked = |inst: &Inst| matches!(inst.symbol, Symbol::Vectors(it) if it.mask.is_some());
    let unmask = |insts: &mut Vec<Inst>, index: usize| {
        if let Symbol::Vectors(operands) = &mut insts[index].symbol {
            operands.mask = None;
        }
    };
    for mutant in mutants(&after, is_masked, unmask) {
        assert!(check_vectors(&before, &mutant).is_err());
    }
}

#[test]
fn the_schedule_checker_refuses_a_broken_dependence() {
    let [before, after] = around("preschedule", Allocator::Linear);
    assert_eq!(check_schedule(&before, &after), Ok(()));
    let hoist = |insts: &mut Vec<Inst>, index: usize| insts.swap(index - 1, index);
    // The load may read what the store before it wrote, and the subtraction follows a call.
    for mutant in mutants(
        &before,
        |inst| matches!(inst.op, Opcode::Lw | Opcode::Subw),
        hoist,
    ) {
        assert!(
            check_schedule(&before, &mutant)
                .unwrap_err()
                .contains("went ahead of")
        );
    }
}

#[test]
fn the_schedule_checker_lets_accesses_pass_only_if_they_share_no_byte() {
    let [function, _] = around("schedule", Allocator::Linear);
    let [base, value, result] = [10, 11, 12].map(Reg::physical);
    let at = |inst: Inst, imm| Inst {
        imm,
        regions: Regions::FRAME,
        ..inst
    };
    let store = at(Inst::binary(Opcode::Sd, Reg::ZERO, base, value), 8);
    for offset in 0..24 {
        let load = at(Inst::unary(Opcode::Lw, result, base), offset);
        let verdict = check_order(&function, &[store, load], &[load, store]);
        assert_eq!(verdict.is_err(), (5..16).contains(&offset), "{offset}");
    }
}

#[test]
fn the_verifier_refuses_code_that_breaks_the_calling_convention() {
    // The second frame is so large that its size goes through the scratch register.
    let large = PROGRAM.replace(
        "  store i32 %a, %p",
        "%own = alloca [5000 x i32]\nstore i32 %a, %own",
    );
    for program in [PROGRAM, &large] {
        let [_, function] = around_in(program, "frame", &super::options_for(3, Allocator::Linear));
        assert_eq!(check_structure(&function), Ok(()));
        let is_of_frame = |inst: &Inst| inst.rd == Reg::SP || inst.regions == Regions::FRAME;
        let remove = |insts: &mut Vec<Inst>, index| _ = insts.remove(index);
        let shift = |insts: &mut Vec<Inst>, index: usize| insts[index].imm += 4;
        let faults = [
            mutants(&function, is_of_frame, remove),
            mutants(&function, is_of_frame, shift),
        ];
        for (number, mutant) in faults.iter().flatten().enumerate() {
            assert!(check_structure(mutant).is_err(), "mutant {number}");
        }
        let mut modest = function;
        modest.clobbers = modest.clobbers - RegSet::of(Reg::physical(10));
        assert!(
            check_structure(&modest)
                .unwrap_err()
                .contains("do not expect a0")
        );
    }
}

#[test]
fn the_verifier_refuses_ill_formed_code() {
    let [function, _] = around("narrow", Allocator::Linear);
    assert_eq!(check_structure(&function), Ok(()));
    let fault = |edit: fn(&mut Vec<Inst>, usize)| {
        let mutants = mutants(&function, |inst| inst.op == Opcode::Lw, edit);
        check_structure(&mutants[0]).unwrap_err()
    };
    assert!(fault(|insts, at| _ = insts.remove(at)).contains("before it is defined"));
    assert!(fault(|insts, at| insts.insert(at, insts[at])).contains("defined twice"));
    assert!(fault(|insts, at| insts[at].op = Opcode::Flw).contains("cannot be that operand"));
    assert!(fault(|insts, at| insts.insert(at, Inst::new(Opcode::Ret))).contains("one terminator"));
}
