//! The syntax tree.
//!
//! Whatever can nest lives in an arena, so that a deep tree is dropped without recursion. A node
//! keeps one token as its [`Site`], the one that a message about it should point at.

use cranelift_entity::{PrimaryMap, entity_impl};
use sysyc_middle::ir::Inlining;

use super::literal::{Number, StringLiteral};
use crate::token::Spelling;
use crate::types::{Qualifiers, RecordKind, Type};

/// The index of a token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site(u32);
entity_impl!(Site);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct StatementId(u32);
entity_impl!(StatementId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TypeNameId(u32);
entity_impl!(TypeNameId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct InitialiserId(u32);
entity_impl!(InitialiserId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct DeclarationId(u32);
entity_impl!(DeclarationId);

/// A translation unit.
#[derive(Default)]
pub(crate) struct Ast {
    pub(crate) top_level: Vec<DeclarationId>,
    /// The [`PREDEFINED_TYPES`], by their spellings.
    pub(crate) predefined_types: Vec<(Spelling, Type)>,
    /// What `#pragma weak` names.
    pub(crate) weak_names: Vec<Spelling>,
    pub(crate) declarations: PrimaryMap<DeclarationId, Declaration>,
    pub(crate) type_names: PrimaryMap<TypeNameId, TypeName>,
    pub(crate) initialisers: PrimaryMap<InitialiserId, Initialiser>,
    pub(crate) statements: PrimaryMap<StatementId, Statement>,
    pub(crate) exprs: PrimaryMap<ExprId, Expr>,
}

/// The type names that every unit starts with.
pub(crate) const PREDEFINED_TYPES: [(&str, Type); 8] = {
    use crate::types::Integer;
    [
        ("__builtin_va_list", Type::ADDRESS),
        ("__int128_t", Type::integer(Integer::Int128)),
        ("__uint128_t", Type::integer(Integer::UnsignedInt128)),
        ("_Float32", Type::FLOAT),
        ("_Float32x", Type::DOUBLE),
        ("_Float64", Type::DOUBLE),
        ("_Float64x", Type::LONG_DOUBLE),
        ("_Float128", Type::LONG_DOUBLE),
    ]
};

#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub(crate) spelling: Spelling,
    pub(crate) site: Site,
}

pub(crate) enum Declaration {
    /// Of any number of variables, functions, type names or members.
    List(Specifiers, Vec<Declared>),
    Function(FunctionDefinition),
    StaticAssert(ExprId, Option<String>),
}

pub(crate) struct Declared {
    pub(crate) declarator: Declarator,
    /// The name for the linker, from `asm("name")`.
    pub(crate) link_name: Option<String>,
    /// The width of a bit-field.
    pub(crate) width: Option<ExprId>,
    pub(crate) initialiser: Option<InitialiserId>,
}

pub(crate) struct FunctionDefinition {
    pub(crate) specifiers: Specifiers,
    pub(crate) declarator: Declarator,
    /// The declarations between the `)` and the `{` of a definition in the old style.
    pub(crate) parameters: Vec<DeclarationId>,
    pub(crate) body: Vec<StatementId>,
    pub(crate) end: Site,
}

/// A type as a cast writes it, or the declaration of a parameter.
pub(crate) struct TypeName {
    pub(crate) specifiers: Specifiers,
    pub(crate) declarator: Declarator,
}

/// What comes before the declarators.
pub(crate) struct Specifiers {
    pub(crate) site: Site,
    pub(crate) storage: Option<Storage>,
    pub(crate) is_thread_local: bool,
    pub(crate) is_inline: bool,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) base: Base,
    pub(crate) attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

pub(crate) enum Base {
    /// No type is written, which once meant `int`.
    Implicit,
    /// `__auto_type`: that of the initialiser.
    Inferred,
    Basic(Type),
    Named(Name),
    Record(RecordKind, Tagged<DeclarationId>),
    Enum(Tagged<Enumerator>),
    OfExpr(ExprId),
    OfType(TypeNameId),
}

/// A `struct`, `union` or `enum` specifier.
pub(crate) struct Tagged<Item> {
    pub(crate) site: Site,
    pub(crate) tag: Option<Name>,
    pub(crate) body: Option<Vec<Item>>,
    pub(crate) attributes: Vec<Attribute>,
    /// The alignment to which `#pragma pack` limits the members.
    pub(crate) pack: Option<u64>,
}

pub(crate) struct Enumerator {
    pub(crate) name: Name,
    pub(crate) value: Option<ExprId>,
}

pub(crate) struct Declarator {
    /// The name, or where it would be.
    pub(crate) site: Site,
    pub(crate) name: Option<Name>,
    /// In the order in which they apply to the base type, so the last is nearest to the name.
    pub(crate) derivations: Vec<Derivation>,
    pub(crate) attributes: Vec<Attribute>,
}

pub(crate) enum Derivation {
    Pointer(Qualifiers),
    /// The qualifiers are for the pointer that a parameter becomes.
    Array(Bound, Qualifiers),
    Function(Parameters),
}

#[derive(Clone, Copy)]
pub(crate) enum Bound {
    Absent,
    /// `[*]`.
    Unspecified,
    Given(ExprId),
}

pub(crate) enum Parameters {
    /// The old style. `()` is an empty list of names.
    Names(Vec<Name>),
    Prototype {
        list: Vec<TypeNameId>,
        is_variadic: bool,
    },
}

/// An attribute that has a meaning. The parser drops those that only advise.
pub(crate) enum Attribute {
    Aligned(Option<ExprId>),
    AlignedAs(TypeNameId),
    Packed,
    /// The size in bytes that `mode` gives an integer.
    Mode(u64),
    TransparentUnion,
    Cleanup(ExprId),
    Alias(String),
    Section(String),
    Hidden(bool),
    Constructor(Option<ExprId>),
    Destructor(Option<ExprId>),
    Weak,
    Used,
    NoReturn,
    ReturnsTwice,
    GnuInline,
    Inlining(Inlining),
    /// `pure`: the function only reads.
    Pure,
    /// `const`: it does not even read.
    Const,
    /// `malloc`: its result is a new object.
    Malloc,
}

pub(crate) enum Initialiser {
    Expr(ExprId),
    List(Site, Vec<(Vec<Designator>, InitialiserId)>),
}

#[derive(Clone, Copy)]
pub(crate) enum Designator {
    Member(Name),
    /// `[first]` or `[first ... last]`.
    Index(ExprId, Option<ExprId>),
}

pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) site: Site,
}

pub(crate) enum StatementKind {
    Empty,
    Expr(ExprId),
    Declaration(DeclarationId),
    /// `__label__`, which confines labels to a block.
    LocalLabels(Vec<Name>),
    Block(Vec<StatementId>),
    If(ExprId, StatementId, Option<StatementId>),
    Switch(ExprId, StatementId),
    While(ExprId, StatementId),
    DoWhile(StatementId, ExprId),
    For {
        start: StatementId,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StatementId,
    },
    Labelled(Label, StatementId),
    Goto(Name),
    ComputedGoto(ExprId),
    Break,
    Continue,
    Return(Option<ExprId>),
    Assembly(Box<Assembly>),
}

#[derive(Clone, Copy)]
pub(crate) enum Label {
    Named(Name),
    /// `case first:` or `case first ... last:`.
    Case(ExprId, Option<ExprId>),
    Default,
}

pub(crate) struct Assembly {
    pub(crate) template: String,
    /// Whether there is a `:`, without which `%` has no meaning in the template.
    pub(crate) is_extended: bool,
    pub(crate) outputs: Vec<AssemblyOperand>,
    pub(crate) inputs: Vec<AssemblyOperand>,
    pub(crate) clobbers: Vec<String>,
}

pub(crate) struct AssemblyOperand {
    pub(crate) name: Option<Name>,
    pub(crate) constraint: String,
    pub(crate) value: ExprId,
}

pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) site: Site,
}

pub(crate) enum ExprKind {
    Name(Spelling),
    Number(Number),
    String(StringLiteral),
    Unary(UnaryOp, ExprId),
    /// `++` or `--`, as an addition or a subtraction.
    Step(BinaryOp, Fixity, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Logical(LogicalOp, ExprId, ExprId),
    /// `=`, or a compound assignment.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// The middle operand may be left out.
    Conditional(ExprId, Option<ExprId>, ExprId),
    Comma(ExprId, ExprId),
    Call(ExprId, Vec<ExprId>),
    Index(ExprId, ExprId),
    Member(ExprId, Name),
    Arrow(ExprId, Name),
    Cast(TypeNameId, ExprId),
    CompoundLiteral(TypeNameId, InitialiserId),
    SizeOf(Subject),
    AlignOf(Subject),
    /// An association without a type is the `default`.
    Generic(ExprId, Vec<(Option<TypeNameId>, ExprId)>),
    /// `({ ... })`.
    Statements(Vec<StatementId>),
    /// `&&label`.
    LabelAddress(Name),
    OffsetOf(TypeNameId, Vec<Designator>),
    VaArg(ExprId, TypeNameId),
    TypesCompatible(TypeNameId, TypeNameId),
}

/// What `sizeof` and `_Alignof` ask about.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Expr(ExprId),
    Type(TypeNameId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fixity {
    Prefix,
    Postfix,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Negate,
    Complement,
    Not,
    Dereference,
    AddressOf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Compare(Relation),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}
