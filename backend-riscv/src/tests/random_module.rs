//! Random well-formed modules with any flow graph, irreducible ones included.
//!
//! Every backward edge spends fuel from one global, and a function calls only earlier ones, so each
//! program ends. `main` prints a checksum of what the others computed.

use super::random_code::{Callee, Code, OBJECT_WORDS, Shared, TYPES};
use super::random_intrinsics;
use cranelift_entity::SecondaryMap;
use fastrand::Rng;
use sysyc_middle::analysis::Dominators;
use sysyc_middle::ir::{
    BinaryOp, Block, Builder, Constant, Function, Global, InstData, Intrinsic, Linkage, Module,
    Predicate, Signature, Span, Type, Value,
};

const FUNCTIONS: usize = 5;
const FUEL: i32 = 40;

pub(super) fn random_module(seed: u64) -> Module {
    let mut random = Rng::with_seed(seed);
    let mut module = Module::new();
    let mut array = |name, ty, count: u32| {
        let value = |index: u32| (index * 7, Constant::new(ty, 0x4030_0201 * i64::from(index)));
        module.add_global(
            name,
            Global::variable(ty, count, (0..count / 7).map(value).collect()),
        )
    };
    let mut shared = Shared {
        checksum: array("checksum", Type::I64, 1),
        fuel: array("fuel", Type::I32, 1),
        small: array("a0", Type::I32, OBJECT_WORDS * (1 + 6 * (seed as u32 % 2))),
        large: array("large", Type::I32, 4000),
        floats: array("floats", Type::F32, 16),
        pair: array("pair", Type::I64, 2),
        putchar: module.declare(
            "putchar",
            Signature::new([Type::I32], Some(Type::I32)),
            Linkage::External,
        ),
        callees: Vec::new(),
        intrinsics: random_intrinsics::declare(&mut module),
    };
    for _ in 0..FUNCTIONS {
        let signature = random_signature(&mut random);
        let is_internal = !signature.variadic && random.bool();
        let linkage = if is_internal {
            Linkage::Internal
        } else {
            Linkage::Local
        };
        let id = module.declare("f", signature.clone(), linkage);
        module.define(id, random_function(&mut random, &shared, &signature));
        let mut with_address = signature.clone();
        with_address.params.push(Type::Ptr);
        let indirectly = (!is_internal).then(|| module.intrinsic(Intrinsic::Call, with_address));
        shared.callees.push(Callee {
            id,
            signature,
            indirectly,
        });
    }
    let signature = Signature::new([], Some(Type::I32));
    let main = module.declare("main", signature.clone(), Linkage::Exported);
    module.define(main, main_function(&mut random, &shared, &signature));
    module
}

fn random_signature(random: &mut Rng) -> Signature {
    let count = [0, 2, 5, 30][random.usize(..4)];
    let types = std::iter::repeat_with(|| TYPES[random.usize(..TYPES.len())]);
    let params: Vec<Type> = types.filter(|it| !it.is_narrow()).take(count).collect();
    let mut number = || [Type::I32, Type::I64, Type::F32, Type::F64][random.usize(..4)];
    let pieces = [(number(), 0), (number(), 8)];
    let mut signature = Signature::new(params, None);
    match random.u8(..6) {
        0 => {}
        1 => {
            signature.params.insert(0, Type::Ptr);
            signature.result_pair = Some(pieces);
        }
        _ => signature.result = Some(pieces[0].0),
    }
    signature.variadic = random.u8(..6) == 0;
    signature
}

fn main_function(random: &mut Rng, shared: &Shared, signature: &Signature) -> Function {
    let mut function = Function::new(signature);
    let entry = function.entry();
    let mut code = Code::new(
        Builder::at_end(&mut function, entry),
        random,
        shared,
        Vec::new(),
    );
    for callee in (0..3 * FUNCTIONS).map(|turn| turn % FUNCTIONS) {
        let (fuel, tank) = (
            code.builder.constant(FUEL),
            code.builder.global_address(shared.fuel),
        );
        code.builder.store(fuel, tank);
        code.call(callee);
        code.observe();
        code.print_checksum();
    }
    let zero = code.builder.constant(0);
    code.builder.ret(Some(zero));
    function
}

fn random_function(random: &mut Rng, shared: &Shared, signature: &Signature) -> Function {
    let mut function = Function::new(signature);
    let blocks = add_flow_graph(&mut function, random);
    let dominators = Dominators::new(&function);
    // The values that each block can use at its end.
    let mut pools: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
    let unreachable = blocks
        .iter()
        .filter(|&&block| !dominators.is_reachable(block));
    for &block in dominators.preorder().iter().chain(unreachable) {
        let mut pool = match dominators.parent(block) {
            Some(parent) => pools[parent].clone(),
            None => function.params()[usize::from(signature.result_pair.is_some())..].to_vec(),
        };
        if !function.predecessors(block).is_empty() {
            for _ in 0..random.usize(..8) {
                let ty = TYPES[random.usize(..TYPES.len())];
                pool.push(function.add_phi(block, ty, Span::default()).1);
            }
        }
        let terminator = function.terminator(block).unwrap();
        let mut data = function.data(terminator).clone();
        let is_backward = data.targets().iter().any(|&target| target <= block);
        let mut code = Code::new(
            Builder::before(&mut function, terminator),
            random,
            shared,
            pool,
        );
        if block == blocks[0] {
            code.allocate();
            if signature.variadic {
                code.read_further_arguments();
            }
        }
        code.fill();
        match &mut data {
            InstData::Branch { condition, .. } if is_backward => {
                *condition = spend_fuel(&mut code, shared)
            }
            InstData::Branch { condition, .. } => *condition = code.condition(),
            InstData::Switch { value, .. } => {
                let number = code.pick(Type::I32);
                *value = code.builder.binary_with(BinaryOp::SRem, number, 90);
            }
            InstData::Return { value } => {
                *value = code.result(signature.result);
                for (ty, offset) in signature.result_pair.into_iter().flatten() {
                    let room = code.builder.function().params()[0];
                    let (piece, address) = (code.pick(ty), code.past(room, offset.into()));
                    code.builder.store(piece, address);
                }
            }
            _ => {}
        }
        pools[block] = code.pool;
        function.replace_data(terminator, data);
    }
    for &block in &blocks {
        for (phi, result) in function.phis(block).collect::<Vec<_>>() {
            for source in function.predecessors(block).to_vec() {
                let (ty, terminator) = (
                    function.type_of(result),
                    function.terminator(source).unwrap(),
                );
                let builder = Builder::before(&mut function, terminator);
                let input = Code::new(builder, random, shared, pools[source].clone()).pick(ty);
                function.set_phi_input(phi, source, input);
            }
        }
    }
    function
}

/// Adds blocks and their terminators, whose operands are still to be chosen.
fn add_flow_graph(function: &mut Function, random: &mut Rng) -> Vec<Block> {
    let mut blocks = vec![function.entry()];
    blocks.extend((0..random.usize(..14)).map(|_| function.add_block("b")));
    let (truth, number) = (function.constant(true), function.constant(0));
    for (position, &block) in blocks.iter().enumerate() {
        let (earlier, later) = (&blocks[1..=position], &blocks[position + 1..]);
        let kind = random.u8(..12);
        let (count, step) = (
            [0, 8, 80][random.usize(..3)],
            [1, 1, 2, 5][random.usize(..4)],
        );
        let mut any = |blocks: &[Block]| blocks[random.usize(..blocks.len())];
        let data = match kind {
            _ if later.is_empty() => InstData::Return { value: None },
            0 => InstData::Return { value: None },
            1 | 2 => InstData::Jump { target: any(later) },
            3..7 if !earlier.is_empty() => InstData::branch(truth, any(earlier), later[0]),
            7 | 8 => InstData::Switch {
                value: number,
                default: later[0],
                cases: (-2..count).map(|case| (case * step, any(later))).collect(),
            },
            _ => InstData::branch(truth, later[0], any(later)),
        };
        function.set_terminator(block, data, Span::default());
    }
    blocks
}

/// Whether any fuel was left.
fn spend_fuel(code: &mut Code, shared: &Shared) -> Value {
    let tank = code.builder.global_address(shared.fuel);
    let fuel = code.builder.load(Type::I32, tank);
    let rest = code.builder.binary_with(BinaryOp::Sub, fuel, 1);
    code.builder.store(rest, tank);
    code.builder.compare_with(Predicate::Sgt, fuel, 0)
}
