//! The methods of the basic classes.

use sysyc_middle::ir::{Type, Value};

use super::body::Body;
use super::layout::WORD_BYTES;
use super::runtime::{Failure, Service};
use crate::typed::{self, Basic, MethodId, Program};

/// Whether a method may fail in the runtime, or overrides one that may. Its last argument is then the site of the call.
pub(super) fn takes_site(program: &Program<'_>, method: MethodId) -> bool {
    use Basic::{Abort, Concat, Copy, InString, Substr};
    let root = &program.methods[program.methods[method].root];
    matches!(
        root.body,
        typed::Body::Basic(Abort | Copy | Concat | Substr | InString)
    )
}

impl Body<'_, '_> {
    pub(super) fn basic_method(&mut self, basic: Basic, params: &[Value]) -> Value {
        let (own, arguments) = (params[0], &params[1..]);
        match basic {
            Basic::Abort => {
                let tag = self.tag(own);
                self.fail(Failure::Abort, Some(tag), arguments[0]);
                self.go_on_nowhere(Type::Ptr)
            }
            Basic::TypeName => {
                let (names, tag) = (self.lowering.class_names(), self.tag(own));
                let names = self.builder.global_address(names);
                let entry = self.builder.elem(names, tag, WORD_BYTES, None);
                self.builder.load(Type::Ptr, entry)
            }
            Basic::Length => self.number_in(own),
            Basic::Copy => self.service_result(Service::Copy, params),
            Basic::Concat => self.service_result(Service::Concat, params),
            Basic::Substr => self.service_result(Service::Substr, params),
            Basic::InString => self.service_result(Service::InString, arguments),
            Basic::InInt => self.service_result(Service::InInt, arguments),
            Basic::OutString | Basic::OutInt => {
                let service = if basic == Basic::OutInt {
                    Service::OutInt
                } else {
                    Service::OutString
                };
                self.call_service(service, arguments);
                own
            }
        }
    }
}
