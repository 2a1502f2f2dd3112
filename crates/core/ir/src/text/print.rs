//! Printing a module as text.

use std::fmt::{self, Write};
use std::hash::Hash;

use rustc_hash::FxHashMap;
use scoria_spirv::{Info, Op, OperandKind};

use super::scalar_name;
use crate::eval::Scalar;
use crate::{
    Decor, ExtSet, Flags, Function, Item, Module, Name, Node, NodeKind, OPAQUE, Operand, Region, Struct, Terminator,
    Type, TypeKind, Value,
};

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::new(self).module(f)
    }
}

impl Module {
    /// A type as the text form spells it.
    pub fn type_text(&self, ty: Type) -> String {
        Printer::new(self).ty(ty)
    }
}

/// Gives each thing of one kind a distinct label, in the order in which they are first mentioned.
struct Labels<K> {
    given: FxHashMap<K, String>,
    order: Vec<K>,
    uses_of_stem: FxHashMap<String, u32>,
}

impl<K: Copy + Eq + Hash> Labels<K> {
    fn new() -> Self {
        Self { given: FxHashMap::default(), order: Vec::new(), uses_of_stem: FxHashMap::default() }
    }

    fn of(&mut self, key: K, name: Option<&str>) -> &str {
        self.given.entry(key).or_insert_with(|| {
            let words = name.unwrap_or("").trim_start_matches(|c: char| !c.is_ascii_alphabetic() && c != '_');
            let stem: String = words.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '_').collect();
            let uses = self.uses_of_stem.entry(stem.clone()).or_default();
            *uses += 1;
            self.order.push(key);
            match (stem.as_str(), *uses - 1) {
                ("", number) => number.to_string(),
                (_, 0) => stem,
                (_, number) => format!("{stem}.{number}"),
            }
        })
    }
}

struct Printer<'m> {
    module: &'m Module,
    values: Labels<Value>,
    nodes: Labels<Node>,
    structs: Labels<Struct>,
    functions: Labels<Function>,
    out: String,
    depth: usize,
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<String>>().join(separator)
}

/// ` open a, b close`, or nothing for an empty list.
fn listed(open: char, parts: impl Iterator<Item = String>, close: char) -> String {
    let text = joined(parts, ", ");
    if text.is_empty() { text } else { format!(" {open}{text}{close}") }
}

fn scalar_constant(scalar: Scalar, bits: u64) -> String {
    let number = match scalar {
        Scalar::Bool => return (bits != 0).to_string(),
        _ if scalar.is_signed() => scalar.sign_extend(bits).to_string(),
        _ if scalar.is_int() => bits.to_string(),
        _ if !scalar.decode(bits).is_finite() || scalar.encode(scalar.decode(bits)) != bits => format!("{bits:#x}"),
        Scalar::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        _ => format!("{:?}", scalar.decode(bits)),
    };
    format!("{number}_{}", scalar_name(scalar))
}

fn op_name(op: Op) -> String {
    if op == OPAQUE { "Opaque".to_owned() } else { op.to_string().split_off("Op".len()) }
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module) -> Self {
        let (values, nodes, structs, functions) = (Labels::new(), Labels::new(), Labels::new(), Labels::new());
        Self { module, values, nodes, structs, functions, out: String::new(), depth: 0 }
    }

    fn line(&mut self, text: &str) {
        self.out.extend(std::iter::repeat_n("    ", self.depth).chain([text, "\n"]));
    }

    fn module(mut self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.module;
        writeln!(f, "version {}", module.version)?;
        module.capabilities.iter().try_for_each(|capability| writeln!(f, "capability {capability}"))?;
        module.extensions.iter().try_for_each(|extension| writeln!(f, "extension {extension:?}"))?;
        writeln!(f, "memory {} {}\n", module.addressing_model, module.memory_model)?;

        module.globals.iter().for_each(|&global| self.global(global));
        f.write_str(&std::mem::take(&mut self.out))?;
        for entry in &module.entry_points {
            let (function, interface) = (self.function_label(entry.function), self.args(&entry.interface));
            let modes = entry.modes.iter().map(|mode| self.enumerant(mode.kind, mode.kind.info(), &mode.operands));
            let modes = listed('[', modes, ']');
            self.line(&format!("entry {} {function} {:?}{interface}{modes}", entry.model, &module[entry.name]));
        }
        let reachable = module.reachable_functions();
        reachable.iter().for_each(|&function| self.function(function));
        // Debug information may name a function that nothing calls.
        let mut printed = 0;
        while let Some(&function) = self.functions.order.get(printed) {
            if !reachable.contains(&function) {
                self.function(function);
            }
            printed += 1;
        }

        // Only now is it known which structs are used. One may mention more.
        let code = std::mem::take(&mut self.out);
        let mut printed = 0;
        while let Some(&id) = self.structs.order.get(printed) {
            self.definition_of(id);
            printed += 1;
        }
        write!(f, "{}{code}", self.out)
    }

    fn text(&self, name: Option<Name>) -> Option<&'m str> {
        name.map(|name| &self.module[name])
    }

    fn definition_of(&mut self, id: Struct) {
        let data = &self.module[id];
        let head = format!("struct ${}{}", self.structs.of(id, None).to_owned(), self.decorations(&data.decorations));
        let members = data.members.iter().map(|member| {
            let name = self.text(member.name).map(|name| format!("{name:?} ")).unwrap_or_default();
            format!("{name}{}{}", self.ty(member.ty), self.decorations(&member.decorations))
        });
        let members = joined(members, ", ");
        self.line(&format!("{head} {{ {members} }}"));
    }

    fn ty(&mut self, ty: Type) -> String {
        let module = self.module;
        let with = |stride: Option<u32>| stride.map(|stride| format!(", {stride}")).unwrap_or_default();
        let plain = match module[ty] {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Scalar(scalar) => scalar_name(scalar),
            TypeKind::Vector { element, count } => format!("vec<{}, {count}>", self.ty(element)),
            TypeKind::Matrix { column, count } => format!("mat<{}, {count}>", self.ty(column)),
            TypeKind::Array { element, length, stride } => {
                format!("array<{}, {}{}>", self.ty(element), self.value(length), with(stride))
            }
            TypeKind::RuntimeArray { element, stride } => format!("runtime<{}{}>", self.ty(element), with(stride)),
            TypeKind::Struct(id) => {
                let name = self.text(module[id].name);
                return format!("${}", self.structs.of(id, name));
            }
            TypeKind::Pointer { class, pointee, stride } => {
                format!("ptr<{class}, {}{}>", self.ty(pointee), with(stride))
            }
            TypeKind::Image(image) => {
                let shape = [image.depth, image.arrayed.into(), image.multisampled.into(), image.sampled];
                let shape = joined(shape.iter().map(u8::to_string), ", ");
                format!("image<{}, {}, {shape}, {}>", self.ty(image.sampled_type), image.dim, image.format)
            }
            TypeKind::Sampler => "sampler".to_owned(),
            TypeKind::SampledImage(image) => format!("sampled<{}>", self.ty(image)),
            TypeKind::Other { op, operands } => format!("other<{}{}>", op_name(op), self.operands(&module[operands])),
        };
        match module.type_decorations(ty) {
            [] => plain,
            decorations => format!("decorated<{plain}{}>", self.decorations(decorations)),
        }
    }

    fn label(&mut self, value: Value) -> String {
        let name = self.text(self.module.name(value));
        format!("%{}", self.values.of(value, name))
    }

    fn value(&mut self, value: Value) -> String {
        let module = self.module;
        let inst = &module[value];
        match (module.as_scalar(inst.ty), module.as_bits(value)) {
            _ if !self.module.is_interned(value) => self.label(value),
            (Some(scalar), Some(bits)) => scalar_constant(scalar, bits),
            _ => format!("({} {}{})", op_name(inst.op), self.ty(inst.ty), self.operands(module.operands(value))),
        }
    }

    fn function_label(&mut self, function: Function) -> String {
        let name = self.text(self.module[function].name);
        format!("@{}", self.functions.of(function, name))
    }

    fn node_label(&mut self, node: Node) -> String {
        format!("^{}", self.nodes.of(node, None))
    }

    /// Each operand with a space before it.
    fn operands(&mut self, operands: &[Operand]) -> String {
        let texts = operands.iter().map(|&operand| match operand {
            Operand::Value(value) => format!(" {}", self.value(value)),
            Operand::Literal(word) => format!(" {word}"),
            Operand::Type(ty) => format!(" <{}>", self.ty(ty)),
            Operand::Function(function) => format!(" {}", self.function_label(function)),
            Operand::String(text) => format!(" {:?}", &self.module[text]),
            Operand::Set(set) => format!(" #{:?}", self.module.ext_set_name(set)),
        });
        texts.collect()
    }

    /// A decoration or a mode. A built-in goes by its name.
    fn enumerant(&mut self, kind: impl fmt::Display, info: Option<&Info>, operands: &[Operand]) -> String {
        match (info.and_then(|info| info.operands().first()), operands) {
            (Some(spec), &[Operand::Literal(word)]) if spec.kind == OperandKind::BuiltIn => {
                format!("{kind} {}", scoria_spirv::BuiltIn(word))
            }
            _ => format!("{kind}{}", self.operands(operands)),
        }
    }

    fn decorations(&mut self, list: &[Decor]) -> String {
        listed('[', list.iter().map(|decor| self.enumerant(decor.kind, decor.kind.info(), &decor.operands)), ']')
    }

    fn decorations_of(&mut self, value: Value) -> String {
        let flags = Flags::DECORATIONS.into_iter().filter(|&(flag, _)| self.module[value].flags.has(flag));
        let all: Vec<Decor> =
            flags.map(|(_, kind)| kind.into()).chain(self.module.decorations(value).iter().cloned()).collect();
        self.decorations(&all)
    }

    fn args(&mut self, values: &[Value]) -> String {
        listed('(', values.iter().map(|&value| self.value(value)), ')')
    }

    fn param(&mut self, param: Value) -> String {
        format!("{}: {}{}", self.label(param), self.ty(self.module[param].ty), self.decorations_of(param))
    }

    /// Parameters, each with its first value where `init` has one.
    fn params(&mut self, params: &[Value], init: &[Value]) -> String {
        let texts = params.iter().enumerate().map(|(index, &param)| match init.get(index) {
            Some(&first) => format!("{} = {}", self.param(param), self.value(first)),
            None => self.param(param),
        });
        listed('(', texts, ')')
    }

    fn global(&mut self, global: Value) {
        if self.module.is_interned(global) {
            let text = format!("keep {}{}", self.value(global), self.decorations_of(global));
            self.line(&text);
        } else {
            self.inst(global);
        }
    }

    fn inst(&mut self, value: Value) {
        let module = self.module;
        let inst = &module[value];
        let has_label = inst.ty != Type::VOID || module.is_global(value) || module.ext_inst(value).is_some();
        let result = if has_label { format!("{}: {} = ", self.label(value), self.ty(inst.ty)) } else { String::new() };
        let operation = match (inst.op, module.operands(value), module.as_scalar(inst.ty).zip(module.held_bits(value)))
        {
            (Op::ExtInst, [Operand::Set(ExtSet::GLSL), Operand::Literal(number), args @ ..], _) => {
                format!("glsl.{}{}", scoria_spirv::GlslStd450(*number), self.operands(args))
            }
            (Op::Variable, [_class, initializer @ ..], _) => format!("Variable{}", self.operands(initializer)),
            (op, _, Some((scalar, bits))) => format!("{} {}", op_name(op), scalar_constant(scalar, bits)),
            (op, operands, None) => format!("{}{}", op_name(op), self.operands(operands)),
        };
        let decorations = self.decorations_of(value);
        self.line(&format!("{result}{operation}{decorations}"));
    }

    fn function(&mut self, function: Function) {
        let data = &self.module[function];
        let label = self.function_label(function);
        let params = joined(data.params.iter().map(|&param| self.param(param)), ", ");
        let mut head =
            format!("\nfn {label}({params}) -> {}{}", self.ty(data.return_type), self.decorations(&data.decorations));
        if !data.control.is_empty() {
            let _ = write!(head, " control({})", data.control.0);
        }
        let Some(body) = data.body else { return self.line(&head) };
        self.line(&format!("{head} {{"));
        self.depth += 1;
        data.locals.iter().for_each(|&local| self.inst(local));
        self.depth -= 1;
        self.region(body);
        self.line("}");
    }

    fn region(&mut self, region: Region) {
        self.depth += 1;
        for &item in &self.module[region].items {
            match item {
                Item::Inst(inst) => self.inst(inst),
                Item::Node(node) => self.node(node),
            }
        }
        let module = self.module;
        let mut jump =
            |word: &str, node: Node, args: &[Value]| format!("{word} {}{}", self.node_label(node), self.args(args));
        let terminator = match &module[region].terminator {
            Terminator::Break(node, args) => jump("break", *node, args),
            Terminator::Continue(node, args) => jump("continue", *node, args),
            Terminator::Repeat(node, args) => jump("repeat", *node, args),
            Terminator::Fallthrough(node, args) => jump("fallthrough", *node, args),
            Terminator::RepeatIf { node, condition, when, next, results } => {
                let repeat = jump("repeat", *node, next);
                format!(
                    "{repeat} {} {}{}",
                    if *when { "while" } else { "until" },
                    self.value(*condition),
                    self.args(results)
                )
            }
            Terminator::Return(None) => "return".to_owned(),
            Terminator::Return(Some(value)) => format!("return {}", self.value(*value)),
            Terminator::Halt(op, operands) => format!("halt {}{}", op_name(*op), self.operands(operands)),
            Terminator::Unreachable => "unreachable".to_owned(),
        };
        self.line(&terminator);
        self.depth -= 1;
    }

    fn node(&mut self, node: Node) {
        let module = self.module;
        let data = &module[node];
        let results = self.params(&data.results, &[]);
        let results = if results.is_empty() { results } else { format!("{} = ", results.trim_start()) };
        let control = listed('(', data.control.iter().map(u32::to_string), ')');
        let control = if control.is_empty() { control } else { format!(" control{}", control.trim_start()) };
        let label = format!("{}{control}", self.node_label(node));
        match &data.kind {
            NodeKind::If { condition, then, otherwise } => {
                let condition = self.value(*condition);
                self.line(&format!("{results}if {label} {condition} {{"));
                self.region(*then);
                self.line("} else {");
                self.region(*otherwise);
            }
            NodeKind::Switch { selector, cases } => {
                let selector = self.value(*selector);
                self.line(&format!("{results}switch {label} {selector} {{"));
                for case in cases {
                    let labels =
                        case.values.iter().map(u64::to_string).chain(case.is_default.then(|| "default".to_owned()));
                    let params = self.params(&module[case.body].params, &case.args);
                    self.line(&format!("case {}{params}:", joined(labels, " ")));
                    self.region(case.body);
                }
            }
            NodeKind::Loop { params, init, body, continuing } => {
                let params = self.params(params, init);
                self.line(&format!("{results}loop {label}{params} {{"));
                self.region(*body);
                let params = self.params(&module[*continuing].params, &[]);
                self.line(&format!("}} continuing{params} {{"));
                self.region(*continuing);
            }
            NodeKind::Block { body } => {
                self.line(&format!("{results}block {label} {{"));
                self.region(*body);
            }
        }
        self.line("}");
    }
}
