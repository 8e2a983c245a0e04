//! Builds a function with the IR builder, optimises it and prints its assembly. No SysY is involved.

use sysyc_backend_riscv::{Options, compile};
use sysyc_middle::ir::{
    self, BinaryOp, Builder, Function, Linkage, Module, Predicate, Signature, Type,
};
use sysyc_middle::pass::{OptLevel, PassManager, Registry};

pub(crate) fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::new();
    let signature = Signature::new([Type::I32], Some(Type::I32));
    let body = factorial(&signature);
    let id = module.declare("factorial", signature, Linkage::Exported);
    module.define(id, body);
    ir::verify(&module)?;

    let options = Options::for_level(OptLevel::O2);
    let pipeline = Registry::default().pipeline(OptLevel::O2);
    PassManager::new(&options.target()).run(&pipeline, &mut module, &mut ())?;
    print!("{}", compile(&module, &options, &mut ())?.assembly());
    Ok(())
}

/// `product = 1; while (n > 1) { product *= n; n -= 1; } return product;`
fn factorial(signature: &Signature) -> Function {
    let mut function = Function::new(signature);
    let (entry, argument) = (function.entry(), function.params()[0]);
    let [test, body, done] = ["test", "body", "done"].map(|name| function.add_block(name));
    let mut builder = Builder::at_end(&mut function, entry);

    // Variables live in memory, and `mem2reg` will place the phis.
    let [n, product] = [argument, builder.constant(1)].map(|initial| {
        let variable = builder.alloca(Type::I32, 1);
        builder.store(initial, variable);
        variable
    });
    builder.jump(test);

    builder.switch_to(test);
    let factor = builder.load(Type::I32, n);
    let so_far = builder.load(Type::I32, product);
    let goes_on = builder.compare_with(Predicate::Sgt, factor, 1);
    builder.branch(goes_on, body, done);

    builder.switch_to(body);
    let larger = builder.binary(BinaryOp::Mul, so_far, factor);
    builder.store(larger, product);
    let next = builder.binary_with(BinaryOp::Sub, factor, 1);
    builder.store(next, n);
    builder.jump(test);

    builder.switch_to(done);
    builder.ret(Some(so_far));
    function
}
