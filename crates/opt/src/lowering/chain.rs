//! A pointer as the variable that it starts from and all the indices after that.

use scoria_ir::{Flags, Module, Type, TypeKind, Value, Values};
use scoria_spirv::Op;

use crate::support::is_chain;

#[derive(Clone, Debug)]
pub struct Chain {
    /// A variable, a parameter, or a pointer that is held as data.
    pub root: Value,
    pub indices: Values,
    /// Whether anything on the way may differ between invocations.
    pub is_non_uniform: bool,
}

impl Chain {
    pub fn of(module: &Module, pointer: Value) -> Self {
        let mut chain = Self { root: pointer, indices: Values::new(), is_non_uniform: false };
        while is_chain(module[chain.root].op)
            && let Some(base) = module.arg(chain.root, 0)
        {
            chain.is_non_uniform |= module[chain.root].flags.has(Flags::NON_UNIFORM);
            if module[chain.root].op != Op::CopyObject {
                chain.indices.insert_many(0, module.value_operands(chain.root).skip(1));
            }
            chain.root = base;
        }
        chain.is_non_uniform |= chain.indices.iter().any(|&index| module[index].flags.has(Flags::NON_UNIFORM));
        chain
    }

    /// What the root points to.
    pub fn whole_type(&self, module: &Module) -> Type {
        module.pointee(module[self.root].ty).unwrap_or(Type::VOID)
    }

    /// How many levels of arrays the root has. For a descriptor or a stage's block, those indices choose among them.
    pub fn array_levels(&self, module: &Module) -> usize {
        let is_array = |ty: &Type| module.strip_arrays(*ty) != *ty;
        std::iter::successors(Some(self.whole_type(module)), |&ty| module.part_type(ty, 0)).take_while(is_array).count()
    }

    /// The member of the root's struct, or of the one in its arrays, that it leads into.
    pub fn member(&self, module: &Module) -> Option<u32> {
        module.struct_data(module.strip_arrays(self.whole_type(module)))?;
        module.as_u32(*self.indices.get(self.array_levels(module))?)
    }
}

/// `ty` with another type under its arrays.
pub fn with_element(module: &mut Module, ty: Type, innermost: Type) -> Type {
    let mut kind = module[ty];
    let (TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. }) = &mut kind else {
        return innermost;
    };
    *element = with_element(module, *element, innermost);
    module.intern_type(kind)
}
