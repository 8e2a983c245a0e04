//! What a language guarantees, written where passes can read it.
//!
//! A pass assumes nothing that is not stated here. So dropping a fact is always correct.

use super::keywords::keyword_enum;

keyword_enum! {
    /// Something that holds of a whole module. State it with [`Module::assume`](super::Module::assume).
    pub enum Fact {
        /// Outside code calls `main` once, on one thread, and nothing else in the module. The address of
        /// `main` is not taken.
        ClosedWorld = "closed_world",
        /// A loop that has an exit, and a recursion, end unless they do input or output.
        LoopsEnd = "loops_end",
        /// An `elem` through which memory is accessed has its index within its extent, and its base
        /// and its result within the object or at its end.
        SubscriptsInRange = "subscripts_in_range",
        /// No object from outside has more than [`MAX_OBJECT_BYTES`](super::MAX_OBJECT_BYTES).
        SmallObjects = "small_objects",
        /// An `elem` that has an extent, and through which memory is accessed, has its index within that.
        /// A run of such `elem`s adds at most [`MAX_OBJECT_BYTES`](super::MAX_OBJECT_BYTES) to its first
        /// base. A module with no extents keeps this, and passes may then record in extents what they find.
        ExtentsHold = "extents_hold",
    }
}

keyword_enum! {
    /// Something that is known of an external function. State it with
    /// [`Module::promise`](super::Module::promise).
    pub enum Promise {
        /// It calls nothing in this module, and waits for no thread that runs its code.
        NoCallback = "nocallback",
        /// It neither keeps an address that it is passed, nor hands it on.
        NoCapture = "nocapture",
        /// It does not return. This is only advice.
        NoReturn = "noreturn",
        /// It may return a second time, as `setjmp` does. Unlike the others, this must be stated.
        ReturnsTwice = "returns_twice",
        /// It returns, writes nothing, and does no input or output.
        NoEffect = "noeffect",
        /// It reads no memory that ever changes.
        NoRead = "noread",
        /// It reads and writes only the objects that its arguments point into.
        OnlyArguments = "onlyargs",
        /// Besides what its arguments point into, it reads and writes only state that is the outside's
        /// own, such as `errno`: no local, no fresh object and no global that is defined here.
        OwnState = "ownstate",
        /// It returns null, or an address in an object that did not exist before the call. With
        /// [`NoCapture`](Self::NoCapture) it does not keep that address either.
        Fresh = "fresh",
        /// Its [fresh](Self::Fresh) object has as many bytes as its first argument says, with any contents.
        /// Any other memory would do in its place, and the call may then be left out.
        Allocates = "allocates",
        /// It does nothing but give back the object of such a call, which its first argument points to.
        Frees = "frees",
    }
}

/// A set of facts.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts(u8);

impl Facts {
    pub(super) fn with(self, fact: Fact) -> Facts {
        Facts(self.0 | 1 << fact as u8)
    }

    pub(super) fn contains(self, fact: Fact) -> bool {
        self.0 >> fact as u8 & 1 == 1
    }
}
