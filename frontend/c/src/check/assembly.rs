//! Inline assembly with operands.
//!
//! The IR's assembly may change what a call may, and chooses its own few registers. gcc's names its
//! own, has many outputs and lists what it clobbers. So registers are chosen here, among those that
//! the statement leaves free, and the text is wrapped in loads and stores of a buffer that has a
//! slot for each operand. The IR sees only the address of that buffer.

use std::fmt::Write;

use super::{Checked, Checker};
use crate::syntax::ast::{Assembly, AssemblyOperand};
use crate::typed::*;
use crate::types::{Integer, Length, Type, WORD_BYTES};

/// The names of the registers, by their numbers.
const INTEGER_REGISTERS: &str = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 \
    s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6";
const FLOAT_REGISTERS: &str = "ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 \
    fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11";

/// The usual name of a register.
fn register(name: &str) -> Option<&'static str> {
    let numbered = |prefix, names: &'static str| {
        names
            .split(' ')
            .nth(name.strip_prefix(prefix)?.parse().ok()?)
    };
    let name = if name == "fp" { "s0" } else { name };
    (INTEGER_REGISTERS
        .split(' ')
        .chain(FLOAT_REGISTERS.split(' '))
        .find(|&it| it == name))
    .or_else(|| numbered('x', INTEGER_REGISTERS))
    .or_else(|| numbered('f', FLOAT_REGISTERS))
}

/// A register that is loaded from its slot before the text, or stored there after it.
struct Slot {
    register: &'static str,
    input: Option<ExprId>,
    output: Option<ExprId>,
}

struct Operands {
    /// The registers that the statement names, and those that have been given out.
    taken: Vec<&'static str>,
    slots: Vec<Slot>,
    /// What stands for each operand in the text.
    spellings: Vec<String>,
}

impl Checker<'_, '_> {
    pub(super) fn assembly(&mut self, assembly: &Assembly) -> Checked<()> {
        let mut clobbered = Vec::new();
        for name in assembly
            .clobbers
            .iter()
            .filter(|it| !matches!(it.as_str(), "memory" | "cc"))
        {
            clobbered.push(self.named_register(name)?);
        }
        let words = assembly
            .template
            .split(|it: char| !it.is_ascii_alphanumeric());
        let pinned = self.body.registers.values().flatten().map(String::as_str);
        let taken = words
            .chain(pinned)
            .filter_map(register)
            .chain(clobbered.iter().copied());
        let mut operands = Operands {
            taken: taken.collect(),
            slots: Vec::new(),
            spellings: Vec::new(),
        };
        let outputs = assembly.outputs.iter().map(|it| (it, true));
        for (operand, is_output) in outputs.chain(assembly.inputs.iter().map(|it| (it, false))) {
            let site = self.ast.exprs[operand.value].site;
            let spelling = self.at(site, |it| {
                it.assembly_operand(&mut operands, operand, is_output)
            })?;
            operands.spellings.push(spelling);
        }
        let text = self.substitute(assembly, &operands.spellings)?;

        // The caller of this function expects these to keep their values.
        clobbered.extend(operands.slots.iter().map(|it| it.register));
        clobbered.retain(|&it| it != "sp" && it.trim_start_matches('f').starts_with('s'));
        if operands.slots.is_empty() && clobbered.is_empty() {
            let run = self.node(ExprKind::Assembly(text, None), Type::VOID);
            self.emit(Statement::Evaluate(run));
            return Ok(());
        }
        let base = self.free_register(&mut operands, false)?;
        self.run_with_buffer(&text, base, &operands.slots, &clobbered);
        Ok(())
    }

    fn named_register(&mut self, name: &str) -> Checked<&'static str> {
        register(name).map_or_else(
            || self.fail(format!("there is no register `{}`", name.escape_debug())),
            Ok,
        )
    }

    fn free_register(&mut self, operands: &mut Operands, is_float: bool) -> Checked<&'static str> {
        let mut names = (if is_float {
            FLOAT_REGISTERS
        } else {
            INTEGER_REGISTERS
        })
        .split(' ');
        let is_scratch =
            |it: &str| it != "tp" && it.trim_start_matches('f').starts_with(['t', 'a']);
        let Some(free) = names.find(|it| is_scratch(it) && !operands.taken.contains(it)) else {
            return self.fail("this `asm` needs more registers than are free");
        };
        operands.taken.push(free);
        Ok(free)
    }

    fn assembly_operand(
        &mut self,
        operands: &mut Operands,
        operand: &AssemblyOperand,
        is_output: bool,
    ) -> Checked<String> {
        let constraint = operand.constraint.as_str();
        let allows = |letters: &str| constraint.contains(|it| letters.contains(it));
        if is_output != allows("=+") {
            return self.fail("the constraint of an output, and only that, starts with `=` or `+`");
        }
        let mut expr = self.expression(operand.value)?;
        if is_output {
            self.require_modifiable(expr)
                .or_else(|error| if allows("mA") { Ok(()) } else { Err(error) })?;
        }
        let tied = constraint
            .parse::<usize>()
            .ok()
            .and_then(|it| operands.spellings.get(it));
        if tied.is_none() && !allows("rfgX") && allows("mA") {
            let (address, register) =
                (self.address_of(expr)?, self.free_register(operands, false)?);
            operands.slots.push(Slot {
                register,
                input: Some(address),
                output: None,
            });
            return Ok(format!("0({register})"));
        }
        if is_output {
            expr = self.found_once(expr)?;
        }
        let value = self.value_of(expr)?;
        let ty = self.type_of(value);
        // As in gcc, the bits of an unsigned constant are written as a signed number.
        let signed = Integer::sized(self.types.size(ty).unwrap_or(0), true);
        if let Some(number) = self
            .as_integer(value)
            .map(|it| signed.wrap(it))
            .filter(|&it| allows("ingX") || (allows("IJK") && fits(constraint, it)))
        {
            return Ok(number.to_string());
        }
        if !self.types.is_scalar(ty) || self.types.size(ty) > Some(WORD_BYTES) {
            return self.fail(format!(
                "an `asm` operand of type {} is not supported",
                self.show(ty)
            ));
        }
        if let Some(slot) = operands
            .slots
            .iter_mut()
            .find(|it| tied.is_some_and(|tied| tied == it.register))
        {
            slot.input = Some(value);
            return Ok(slot.register.to_owned());
        }
        if !allows("rfgX") {
            return self.fail(format!(
                "the constraint `{}` is not supported for this operand",
                constraint.escape_debug()
            ));
        }
        let pinned = match self.exprs[expr].kind {
            ExprKind::Local(id) => self.body.registers.get(&id).cloned().flatten(),
            _ => None,
        };
        let register = match pinned {
            Some(name) => self.named_register(&name)?,
            None => self.free_register(
                operands,
                allows("f") && (self.types.float(ty).is_some() || !allows("r")),
            )?,
        };
        let input = (!is_output || allows("+")).then_some(value);
        operands.slots.push(Slot {
            register,
            input,
            output: is_output.then_some(expr),
        });
        Ok(register.to_owned())
    }

    /// Finds `place` now, and gives a name for it that may be both read and written.
    fn found_once(&mut self, place: ExprId) -> Checked<ExprId> {
        match self.exprs[place].kind {
            ExprKind::Local(_) => Ok(place),
            ExprKind::Member(whole, offset, bits @ Some(_)) => {
                let whole = self.found_once(whole)?;
                Ok(self.node(ExprKind::Member(whole, offset, bits), self.type_of(place)))
            }
            _ => {
                let address = self.address(place);
                let address = self.keep("output", address);
                let address = self.local_value(address);
                self.dereference(address)
            }
        }
    }

    /// The template with its operands put in, in the IR's form.
    fn substitute(&mut self, assembly: &Assembly, spellings: &[String]) -> Checked<String> {
        let template = assembly.template.replace('$', "$$");
        let (mut text, mut rest) = (String::new(), template.as_str());
        while let Some((before, after)) = rest.split_once('%').filter(|_| assembly.is_extended) {
            text += before;
            if let Some(after) = after.strip_prefix('%') {
                (text, rest) = (text + "%", after);
                continue;
            }
            // `%z0` writes the constant 0 as a register.
            let (names_zero, after) = after
                .strip_prefix('z')
                .map_or((false, after), |it| (true, it));
            let index;
            (index, rest) = match after.strip_prefix('[').and_then(|it| it.split_once(']')) {
                Some((name, after)) => {
                    let mut all = assembly.outputs.iter().chain(&assembly.inputs);
                    (
                        all.position(|it| it.name.is_some_and(|it| self.text(it.spelling) == name)),
                        after,
                    )
                }
                None => {
                    let tail = after.trim_start_matches(|it: char| it.is_ascii_digit());
                    (after[..after.len() - tail.len()].parse().ok(), tail)
                }
            };
            match index.and_then(|it| spellings.get(it)) {
                Some(spelling) if names_zero && spelling == "0" => text += "zero",
                Some(spelling) => text += spelling,
                None => {
                    let shown: String =
                        after.chars().take(1).flat_map(char::escape_debug).collect();
                    return self.fail(format!(
                        "`%{shown}` in this `asm` names no operand, or is not supported"
                    ));
                }
            }
        }
        Ok(text + rest)
    }

    fn run_with_buffer(&mut self, text: &str, base: &str, slots: &[Slot], saved: &[&str]) {
        let ty = self.types.array_of(
            Type::LONG,
            Length::Fixed((slots.len() + saved.len()) as u64),
        );
        let buffer = self.add_local("operands", ty);
        let buffer = self.local(buffer);
        let (mut before, mut after) = (format!("mv {base}, $0\n"), String::new());
        let access =
            |text: &mut String, verb: char, register: &str, index: usize, is_single: bool| {
                let class = if register.starts_with('f') { "f" } else { "" };
                let width = if is_single { 'w' } else { 'd' };
                let _ = writeln!(
                    text,
                    "{class}{verb}{width} {register}, {}({base})",
                    8 * index
                );
            };
        for (index, register) in saved.iter().enumerate() {
            access(&mut before, 's', register, slots.len() + index, false);
        }
        let mut results = Vec::new();
        for (index, slot) in slots.iter().enumerate() {
            let place = |it: &mut Self, ty| {
                it.node(
                    ExprKind::Member(buffer, index as u64 * WORD_BYTES, None),
                    ty,
                )
            };
            if let Some(input) = slot.input {
                // A register holds 32 bits sign-extended, even if they are unsigned.
                let input = self.promote(input);
                let ty = self.type_of(input);
                let place = place(self, ty);
                let store = self.store(place, input);
                self.emit(Statement::Evaluate(store));
                access(
                    &mut before,
                    'l',
                    slot.register,
                    index,
                    self.types.size(ty) == Some(4),
                );
            }
            if let Some(output) = slot.output {
                let place = place(self, self.type_of(output).unqualified());
                let value = self.load(place);
                results.push(Statement::Evaluate(self.store(output, value)));
                access(&mut after, 's', slot.register, index, false);
            }
        }
        for (index, register) in saved.iter().enumerate() {
            access(&mut after, 'l', register, slots.len() + index, false);
        }
        let address = self.address(buffer);
        let run = self.node(
            ExprKind::Assembly(format!("{before}{text}\n{after}"), Some(address)),
            Type::VOID,
        );
        self.emit(Statement::Evaluate(run));
        self.body.statements.extend(results);
    }
}

/// Whether `value` is an immediate of a kind that `constraint` allows.
fn fits(constraint: &str, value: i128) -> bool {
    [('I', -2048..2048), ('J', 0..1), ('K', 0..32)]
        .iter()
        .any(|(letter, range)| constraint.contains(*letter) && range.contains(&value))
}
