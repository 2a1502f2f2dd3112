//! Types, constants and global variables, each written after what it depends on.

use scoria_ir::eval::Scalar;
use scoria_ir::{Function, Module, OPAQUE, Operand, Type, TypeKind, Value};
use scoria_spirv::{Decoration, Op, StorageClass};
use smallvec::smallvec;

use crate::section::Words;
use crate::{Error, Writer};

impl Writer<'_> {
    /// Writes the module's listed globals, and gives back those that must follow the functions.
    pub(crate) fn write_globals(&mut self) -> Vec<Value> {
        let module = self.module;
        // A workgroup-scoped cooperative matrix must come after the constants of the workgroup's size.
        for mode in module.entry_points.iter().flat_map(|entry| &entry.modes) {
            self.words(&mode.operands);
        }
        let is_extended = |value: Value| module.ext_inst(value).is_some();
        // Debug instructions may refer to later ones, so they keep their order.
        for &value in module.globals.iter().filter(|&&value| is_extended(value)) {
            self.value_ids[value] = self.new_id();
        }
        let mut trailing = Vec::new();
        for &value in &module.globals {
            if !is_extended(value) {
                self.value_id(value);
                continue;
            }
            let needs_function = |operand: &Operand| match operand {
                Operand::Function(_) => module.debug_inst(value).is_none(),
                Operand::Value(used) => trailing.contains(used),
                _ => false,
            };
            if module.operands(value).iter().any(needs_function) {
                self.words(module.operands(value));
                trailing.push(value);
            } else {
                self.define_global(value, self.value_ids[value]);
            }
        }
        trailing
    }

    pub(crate) fn write_trailing(&mut self, value: Value) {
        let head = [self.type_id(self.module[value].ty), self.value_ids[value]];
        let operands = self.words(self.module.operands(value));
        self.code.push_parts(self.module[value].op, &head, &operands);
    }

    pub(crate) fn write_global(&mut self, value: Value) -> u32 {
        let id = if self.module.is_undef(value) {
            self.undef_id(self.module[value].ty)
        } else if self.module.is_global(value) {
            // The type first: behind a pointer, it may hold an array whose length is this very constant.
            self.type_id(self.module[value].ty);
            if self.value_ids[value] == 0 {
                self.value_ids[value] = self.new_id();
                self.define_global(value, self.value_ids[value]);
            }
            self.value_ids[value]
        } else {
            self.fail(Error::UndefinedValue);
            0
        };
        self.value_ids[value] = id;
        id
    }

    fn define_global(&mut self, value: Value, id: u32) {
        let module = self.module;
        let inst = module[value];
        self.annotate(value, id);
        let (op, operands) = match (module.as_scalar(inst.ty), module.held_bits(value)) {
            (Some(scalar), Some(bits)) => scalar_constant(inst.op == Op::SpecConstant, scalar, bits),
            _ if self.is_zeroed_workgroup(value) => {
                (inst.op, smallvec![StorageClass::Workgroup.0, self.null_id(value)])
            }
            _ => (inst.op, self.words(module.operands(value))),
        };
        let (op, operands) = if op == OPAQUE { (Op(operands[0] as u16), &operands[1..]) } else { (op, &operands[..]) };
        let ty = self.type_id(inst.ty);
        self.globals.push_parts(op, &[ty, id], operands);
    }

    /// Vulkan wants the initializer of such a variable spelled `OpConstantNull`, even for a scalar.
    fn is_zeroed_workgroup(&self, variable: Value) -> bool {
        fn is_zero(module: &Module, value: Value) -> bool {
            let is_composite = module[value].op == Op::ConstantComposite;
            module.as_bits(value) == Some(0)
                || module[value].op == Op::ConstantNull
                || is_composite && module.value_operands(value).all(|part| is_zero(module, part))
        }
        let module = self.module;
        module[variable].op == Op::Variable
            && module.pointer_class(module[variable].ty) == Some(StorageClass::Workgroup)
            && module.initializer(variable).is_some_and(|initializer| is_zero(module, initializer))
    }

    /// A new `OpConstantNull` for what `variable` holds.
    fn null_id(&mut self, variable: Value) -> u32 {
        let pointee = self.module.pointee(self.module[variable].ty).unwrap_or(Type::VOID);
        let words = [self.type_id(pointee), self.new_id()];
        self.globals.push(Op::ConstantNull, &words);
        words[1]
    }

    pub(crate) fn undef_id(&mut self, ty: Type) -> u32 {
        if self.undef_ids.lookup(ty) == 0 {
            let head = [self.type_id(ty), self.new_id()];
            self.globals.push(Op::Undef, &head);
            *self.undef_ids.entry(ty) = head[1];
        }
        self.undef_ids[ty]
    }

    pub(crate) fn signature_id(&mut self, function: Function) -> u32 {
        let module = self.module;
        let data = &module[function];
        let types = std::iter::once(data.return_type).chain(data.params.iter().map(|&param| module[param].ty));
        let signature: Words = types.map(|ty| self.type_id(ty)).collect();
        if let Some(&id) = self.signature_ids.get(&signature) {
            return id;
        }
        let id = self.new_id();
        self.globals.push_parts(Op::TypeFunction, &[id], &signature);
        self.signature_ids.insert(signature, id);
        id
    }

    /// Only a physical pointer to a struct can close a cycle of types. Each is declared forward, and
    /// defined once no other type is open. That also keeps spirv-val from taking it for the narrow types
    /// behind it.
    pub(crate) fn write_type(&mut self, ty: Type) -> u32 {
        match self.module[ty] {
            TypeKind::Pointer { class: class @ StorageClass::PhysicalStorageBuffer, pointee, .. }
                if self.module.struct_data(pointee).is_some() =>
            {
                self.type_ids[ty] = self.new_id();
                self.globals.push(Op::TypeForwardPointer, &[self.type_ids[ty], class.0]);
                self.forward_pointers.push(ty);
            }
            _ => self.define_type(ty),
        }
        while self.open_types == 0
            && let Some(pointer) = self.forward_pointers.pop()
        {
            self.define_type(pointer);
        }
        self.type_ids[ty]
    }

    fn define_type(&mut self, ty: Type) {
        self.open_types += 1;
        let (op, operands) = self.type_operands(ty);
        self.open_types -= 1;
        if self.type_ids[ty] == 0 {
            self.type_ids[ty] = self.new_id();
        }
        let (module, id) = (self.module, self.type_ids[ty]);
        match module[ty] {
            TypeKind::Struct(data) => self.annotate_struct(&module[data], id),
            TypeKind::Array { stride: Some(stride), .. }
            | TypeKind::RuntimeArray { stride: Some(stride), .. }
            | TypeKind::Pointer { stride: Some(stride), .. } => {
                self.annotations.push(Op::Decorate, &[id, Decoration::ArrayStride.0, stride]);
            }
            _ => {}
        }
        self.write_decorations(&[id], module.type_decorations(ty));
        self.globals.push_parts(op, &[id], &operands);
    }

    fn type_operands(&mut self, ty: Type) -> (Op, Words) {
        let module = self.module;
        match module[ty] {
            TypeKind::Void => (Op::TypeVoid, Words::new()),
            TypeKind::Scalar(Scalar::Bool) => (Op::TypeBool, Words::new()),
            TypeKind::Scalar(int) if int.is_int() => (Op::TypeInt, smallvec![int.width(), int.is_signed().into()]),
            TypeKind::Scalar(float) => (
                Op::TypeFloat,
                std::iter::once(float.width()).chain(float.encoding().map(|encoding| encoding.0)).collect(),
            ),
            TypeKind::Vector { element, count } => (Op::TypeVector, smallvec![self.type_id(element), count]),
            TypeKind::Matrix { column, count } => (Op::TypeMatrix, smallvec![self.type_id(column), count]),
            TypeKind::Array { element, length, .. } => {
                (Op::TypeArray, smallvec![self.type_id(element), self.value_id(length)])
            }
            TypeKind::RuntimeArray { element, .. } => (Op::TypeRuntimeArray, smallvec![self.type_id(element)]),
            TypeKind::Struct(data) => {
                (Op::TypeStruct, module[data].members.iter().map(|member| self.type_id(member.ty)).collect())
            }
            TypeKind::Pointer { class, pointee, .. } => (Op::TypePointer, smallvec![class.0, self.type_id(pointee)]),
            TypeKind::Image(image) => {
                let shape =
                    [image.depth, image.arrayed.into(), image.multisampled.into(), image.sampled].map(u32::from);
                let head = [self.type_id(image.sampled_type), image.dim.0];
                (Op::TypeImage, head.into_iter().chain(shape).chain([image.format.0]).collect())
            }
            TypeKind::Sampler => (Op::TypeSampler, Words::new()),
            TypeKind::SampledImage(image) => (Op::TypeSampledImage, smallvec![self.type_id(image)]),
            TypeKind::Other { op, operands } => (op, self.words(&module[operands])),
        }
    }
}

fn scalar_constant(is_spec: bool, scalar: Scalar, bits: u64) -> (Op, Words) {
    let [number, yes, no] = if is_spec {
        [Op::SpecConstant, Op::SpecConstantTrue, Op::SpecConstantFalse]
    } else {
        [Op::Constant, Op::ConstantTrue, Op::ConstantFalse]
    };
    match scalar {
        Scalar::Bool => (if bits != 0 { yes } else { no }, Words::new()),
        _ if scalar.width() > 32 => (number, smallvec![bits as u32, (bits >> 32) as u32]),
        _ if scalar.is_signed() => (number, smallvec![scalar.sign_extend(bits) as u32]),
        _ => (number, smallvec![bits as u32]),
    }
}
