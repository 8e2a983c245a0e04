//! The SSA intermediate representation of sysyc, with its analyses and passes.
//!
//! This crate knows nothing of SysY or of RISC-V: a front end builds a [`Module`](ir::Module), passes
//! improve it, and a back end turns it into machine code.
//!
//! # The IR in one function
//!
//! This is `1 + 2 + ... + n`, as IR text. The text can be [parsed](ir::parse), printed and
//! [run](interpreter::Interpreter):
//!
//! ```
//! use sysyc_middle::{interpreter::Interpreter, ir};
//!
//! let module = ir::parse(
//!     "define i32 @sum(i32 %n) {
//!      entry:
//!        br loop
//!      loop:
//!        %i = phi i32 [1, entry], [%next, body]
//!        %total = phi i32 [0, entry], [%more, body]
//!        %go = icmp sle i32 %i, %n
//!        br %go, body, done
//!      body:
//!        %more = add i32 %total, %i
//!        %next = add i32 %i, 1
//!        br loop
//!      done:
//!        ret i32 %total
//!      }",
//! )?;
//! let sum = module.function_named("sum").unwrap();
//! let result = Interpreter::new(&module).run(sum, &[100.into()], &mut ())?;
//! assert_eq!(result, Some(5050.into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`Function`](ir::Function) is a graph of **blocks**, here `entry`, `loop`, `body` and `done`. A
//!   block is a list of **instructions** that run in order. The last is its **terminator** (`br`,
//!   `switch` or `ret`), which chooses the next block.
//! - A **value**, such as `%i`, is defined exactly once: that is *static single assignment*. So to
//!   learn what an operand is, a pass looks at the one instruction that defines it. A definition
//!   **dominates** its uses: no path from the entry reaches a use without passing it.
//! - Where paths meet, a **phi** chooses a value by the block that ran last. `%i` is 1 on the way from
//!   `entry`, and `%next` on the way from `body`. Phis come first in their block and act all at once.
//! - Each value has a [`Type`](ir::Type): `i1`, `i32`, `i64`, `f32` or `ptr`.
//! - Arithmetic is total: integers wrap, and even `x / 0` has an answer ([`ir::eval`]). There is no
//!   `undef` and no poison, so a pass may compute any arithmetic earlier than the program would.
//!
//! # Memory
//!
//! Memory is not in SSA form. `alloca` makes a local object and `@name` is a global one. `elem` applies
//! one subscript to an address, and `load` and `store` go through it. This is `a[i] = a[i] + 1`:
//!
//! ```text
//! %a = alloca [10 x i32]
//! %slot = elem %a, %i, stride 4, extent 10
//! %old = load i32, %slot
//! %new = add i32 %old, 1
//! store i32 %new, %slot
//! ```
//!
//! An access outside its object is undefined. Passes assume nothing else of a program, unless its
//! module states a [`Fact`](ir::Fact), such as that subscripts stay within their `extent`.
//!
//! A front end need not place phis: it gives each variable an `alloca`, and the pass `mem2reg` turns those into values.
//!
//! # The IR from Rust
//!
//! [`Block`](ir::Block), [`Inst`](ir::Inst) and [`Value`](ir::Value) are small handles that mean
//! something only to their function. [`InstData`](ir::InstData) is the enum of what an instruction can
//! do. The function keeps use lists, predecessors and phi inputs right through every edit, and a
//! [`Builder`](ir::Builder) adds code. A pass is a plain function:
//!
//! ```
//! use sysyc_middle::GenericTarget;
//! use sysyc_middle::ir::{self, BinaryOp, Function, InstData};
//! use sysyc_middle::pass::{Context, Pass, PassManager, Pipeline};
//!
//! /// Replaces `x - x` by 0.
//! fn cancel(function: &mut Function, _: &mut Context) {
//!     for inst in function.all_insts().collect::<Vec<_>>() {
//!         if let InstData::Binary { op: BinaryOp::Sub, lhs, rhs } = *function.data(inst)
//!             && lhs == rhs
//!         {
//!             let zero = function.integer(function.type_of(lhs), 0);
//!             function.replace_with_value(inst, zero);
//!         }
//!     }
//! }
//!
//! let mut module = ir::parse(
//!     "define i32 @f(i32 %x) {
//!      entry:
//!        %nothing = sub i32 %x, %x
//!        ret i32 %nothing
//!      }",
//! )?;
//! let pipeline = Pipeline::from_iter([Pass::function("cancel", "Fold x - x", cancel)]);
//! PassManager::new(&GenericTarget).verify_each(true).run(&pipeline, &mut module, &mut ())?;
//! assert_eq!(module.to_string(), "define i32 @f(i32 %x) {\nentry:\n  ret i32 0\n}\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to go next
//!
//! | Module | Holds |
//! |---|---|
//! | [`ir`] | Modules, functions, the builder, the text form and the verifier |
//! | [`analysis`] | Dominators, ranges, points-to and mod/ref, scalar evolution, trip counts and dependences |
//! | [`pass`] | Defining, naming, running and watching passes |
//! | [`transform`] | The edits that passes share: loop form, cloning, SSA repair, and code for what an analysis found |
//! | [`interpreter`] | The reference for what a module means |
//! | [`export`] | LLVM IR, Graphviz, and what analyses find, as text |

pub mod analysis;
pub mod export;
mod graph;
pub mod interpreter;
pub mod ir;
#[cfg(test)]
mod operands;
pub mod pass;
mod spelling;
mod target;
pub mod transform;

#[doc(hidden)]
pub use spelling::nearest_name;
pub use target::{GenericTarget, Spacing, Target, VectorCost, VectorWork};

/// The built-in passes and levels.
impl Default for pass::Registry {
    fn default() -> pass::Registry {
        pass::Registry::new(transform::PASSES, transform::level)
    }
}
