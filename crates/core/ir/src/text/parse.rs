//! Reading the text form. Anything may be mentioned before it is defined.

use rustc_hash::FxHashMap;
use scoria_spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, FunctionControl, GlslStd450,
    ImageFormat, MemoryModel, Op, StorageClass, Version,
};

use super::lex::{Parsed, Tokens};
use super::scalar_name;
use crate::eval::Scalar;
use crate::{
    Case, Decor, EntryPoint, ExtSet, Flags, Function, ImageType, Item, Member, Mode, Module, Name, Node, NodeKind,
    OPAQUE, Operand, Operands, ParseError, Region, StructData, Terminator, Type, TypeKind, Value, Values,
};

/// The module that `text` describes. It has not been verified.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let mut parser = Parser {
        tokens: Tokens::new(text),
        module: Module::new(Version::V1_0),
        values: FxHashMap::default(),
        nodes: FxHashMap::default(),
        structs: FxHashMap::default(),
        functions: FxHashMap::default(),
        undefined: Vec::new(),
    };
    while parser.declaration()? {}
    match parser.undefined.first() {
        Some(label) => Err(parser.tokens.error(format!("{label} is never defined"))),
        None => Ok(parser.module),
    }
}

struct Parser<'t> {
    tokens: Tokens<'t>,
    module: Module,
    values: FxHashMap<&'t str, Value>,
    nodes: FxHashMap<&'t str, Node>,
    structs: FxHashMap<&'t str, Type>,
    functions: FxHashMap<&'t str, Function>,
    /// The labels that have been mentioned but not defined.
    undefined: Vec<&'t str>,
}

fn scalar_named(name: &str) -> Option<Scalar> {
    Scalar::ALL.into_iter().find(|&scalar| scalar_name(scalar) == name)
}

fn scalar_constant(token: &str) -> Option<(Scalar, u64)> {
    if let Ok(truth) = token.parse::<bool>() {
        return Some((Scalar::Bool, truth.into()));
    }
    let (number, suffix) = token.rsplit_once('_')?;
    let scalar = scalar_named(suffix)?;
    let bits = match number.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None if scalar == Scalar::F32 => number.parse::<f32>().ok()?.to_bits().into(),
        None if scalar.is_float() => scalar.encode(number.parse().ok()?),
        None => number.parse::<i128>().ok()? as u64,
    };
    Some((scalar, bits))
}

impl<'t> Parser<'t> {
    /// Items separated by commas between two marks. A list that is left out is empty.
    fn list<T>(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.tokens.eat(open) {
            while !self.tokens.eat(close) {
                if !items.is_empty() {
                    self.tokens.expect(",")?;
                }
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// An enumerant, by name or by number.
    fn named<T>(&mut self, by_name: fn(&str) -> Option<T>, by_number: fn(u32) -> T) -> Parsed<T> {
        self.tokens.read("an enumerant", |token| by_name(token).or_else(|| token.parse().ok().map(by_number)))
    }

    fn op(&mut self) -> Parsed<Op> {
        if self.tokens.eat("Opaque") { Ok(OPAQUE) } else { self.named(Op::from_name, |number| Op(number as u16)) }
    }

    fn text(&mut self) -> Parsed<Name> {
        let text = self.tokens.string()?;
        Ok(self.module.intern_name(&text))
    }

    fn label(&mut self, sigil: char) -> Parsed<&'t str> {
        self.tokens
            .read(&format!("a label that starts with {sigil}"), |token| token.starts_with(sigil).then_some(token))
    }

    /// Notes the first mention of a label, and gives the name that it carries.
    fn first_mention(&mut self, label: &'t str) -> Option<Name> {
        self.undefined.push(label);
        let stem = label[1..].split('.').next().filter(|stem| !stem.starts_with(|c: char| c.is_ascii_digit()));
        stem.map(|stem| self.module.intern_name(stem))
    }

    fn define(&mut self, label: &str) -> Parsed<()> {
        let place = self.undefined.iter().rposition(|&known| known == label);
        self.undefined.remove(place.ok_or_else(|| self.tokens.error(format!("{label} is defined twice")))?);
        Ok(())
    }

    fn labelled_value(&mut self) -> Parsed<Value> {
        let label = self.label('%')?;
        if !self.values.contains_key(label) {
            let value = self.module.new_param(Type::VOID);
            if let Some(name) = self.first_mention(label) {
                self.module.set_name(value, name);
            }
            self.values.insert(label, value);
        }
        Ok(self.values[label])
    }

    fn labelled_struct(&mut self) -> Parsed<Type> {
        let label = self.label('$')?;
        if !self.structs.contains_key(label) {
            let name = self.first_mention(label);
            self.structs.insert(label, self.module.new_struct(StructData { name, ..StructData::default() }));
        }
        Ok(self.structs[label])
    }

    fn labelled_function(&mut self) -> Parsed<Function> {
        let label = self.label('@')?;
        if !self.functions.contains_key(label) {
            let name = self.first_mention(label);
            self.functions.insert(label, self.module.new_function(name, Type::VOID, &[]));
        }
        Ok(self.functions[label])
    }

    /// Reads one line outside any function, or a function. Gives `false` at the end.
    fn declaration(&mut self) -> Parsed<bool> {
        self.tokens.skip_lines();
        if self.tokens.peek().starts_with('%') {
            let global = self.inst()?;
            self.module[global].flags |= Flags::GLOBAL;
            self.module.globals.push(global);
            return Ok(true);
        }
        match self.tokens.next() {
            "" => return Ok(false),
            "version" => {
                let version = |token: &str| Some(Version::new(1, token.strip_prefix("1.")?.parse().ok()?));
                self.module.version = self.tokens.read("a version", version)?;
            }
            "capability" => {
                let capability = self.named(Capability::from_name, Capability)?;
                self.module.capabilities.push(capability);
            }
            "extension" => self.module.extensions.push(self.tokens.string()?),
            "memory" => {
                self.module.addressing_model = self.named(AddressingModel::from_name, AddressingModel)?;
                self.module.memory_model = self.named(MemoryModel::from_name, MemoryModel)?;
            }
            "keep" => {
                let constant = self.value()?;
                self.decorate(constant)?;
                self.module.globals.push(constant);
            }
            "struct" => self.struct_definition()?,
            "entry" => self.entry_point()?,
            "fn" => self.function()?,
            other => return Err(self.tokens.error(format!("expected a declaration, found {other:?}"))),
        }
        Ok(true)
    }

    fn struct_definition(&mut self) -> Parsed<()> {
        let (label, ty) = (self.tokens.peek(), self.labelled_struct()?);
        let decorations = self.decorations()?;
        let members = self.list("{", "}", |parser| {
            let name = if parser.tokens.peek().starts_with('"') { Some(parser.text()?) } else { None };
            Ok(Member { name, ty: parser.ty()?, decorations: parser.decorations()? })
        })?;
        if let Some(data) = self.module.struct_data_mut(ty) {
            (data.members, data.decorations) = (members, decorations);
        }
        self.define(label)
    }

    fn entry_point(&mut self) -> Parsed<()> {
        let model = self.named(ExecutionModel::from_name, ExecutionModel)?;
        let (function, name, interface) = (self.labelled_function()?, self.text()?, self.args()?.to_vec());
        let modes = self.list("[", "]", |parser| {
            let kind = parser.named(ExecutionMode::from_name, ExecutionMode)?;
            Ok(Mode { kind, operands: parser.operands()?[..].into() })
        })?;
        self.module.entry_points.push(EntryPoint { model, function, name, interface, modes });
        Ok(())
    }

    fn after_comma<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.tokens.expect(",")?;
        read(self)
    }

    fn next_number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.after_comma(|parser| parser.tokens.number())
    }

    fn stride(&mut self) -> Parsed<Option<u32>> {
        self.tokens.eat(",").then(|| self.tokens.number()).transpose()
    }

    fn ty(&mut self) -> Parsed<Type> {
        if self.tokens.peek().starts_with('$') {
            return self.labelled_struct();
        }
        let name = self.tokens.next();
        match (name, scalar_named(name)) {
            (_, Some(scalar)) => return Ok(Type::scalar(scalar)),
            ("void", _) => return Ok(Type::VOID),
            ("sampler", _) => return Ok(self.module.intern_type(TypeKind::Sampler)),
            _ => self.tokens.expect("<")?,
        }
        let ty = match name {
            "other" => {
                let (op, operands) = (self.op()?, self.operands()?);
                self.module.other_type(op, &operands)
            }
            "decorated" => {
                let (base, decorations) = (self.ty()?, self.decorations()?);
                self.module.decorated_type(base, decorations)
            }
            _ => {
                let kind = self.type_kind(name)?;
                self.module.intern_type(kind)
            }
        };
        self.tokens.expect(">").map(|()| ty)
    }

    fn type_kind(&mut self, name: &str) -> Parsed<TypeKind> {
        Ok(match name {
            "vec" => TypeKind::Vector { element: self.ty()?, count: self.next_number()? },
            "mat" => TypeKind::Matrix { column: self.ty()?, count: self.next_number()? },
            "array" => {
                TypeKind::Array { element: self.ty()?, length: self.after_comma(Self::value)?, stride: self.stride()? }
            }
            "runtime" => TypeKind::RuntimeArray { element: self.ty()?, stride: self.stride()? },
            "ptr" => TypeKind::Pointer {
                class: self.named(StorageClass::from_name, StorageClass)?,
                pointee: self.after_comma(Self::ty)?,
                stride: self.stride()?,
            },
            "sampled" => TypeKind::SampledImage(self.ty()?),
            "image" => TypeKind::Image(ImageType {
                sampled_type: self.ty()?,
                dim: self.after_comma(|parser| parser.named(Dim::from_name, Dim))?,
                depth: self.next_number()?,
                arrayed: self.next_number::<u8>()? != 0,
                multisampled: self.next_number::<u8>()? != 0,
                sampled: self.next_number()?,
                format: self.after_comma(|parser| parser.named(ImageFormat::from_name, ImageFormat))?,
            }),
            _ => return Err(self.tokens.error(format!("expected a type, found {name:?}"))),
        })
    }

    fn value(&mut self) -> Parsed<Value> {
        if self.tokens.peek().starts_with('%') {
            return self.labelled_value();
        }
        if self.tokens.eat("(") {
            let (op, ty, operands) = (self.op()?, self.ty()?, self.operands()?);
            self.tokens.expect(")")?;
            return Ok(self.module.intern_global(op, ty, &operands));
        }
        let (scalar, bits) = self.tokens.read("a value", scalar_constant)?;
        Ok(self.module.const_scalar(scalar, bits))
    }

    fn args(&mut self) -> Parsed<Values> {
        Ok(self.list("(", ")", Self::value)?.into())
    }

    fn operands(&mut self) -> Parsed<Operands> {
        let mut operands = Operands::new();
        loop {
            let token = self.tokens.peek();
            operands.push(match token.chars().next() {
                None | Some('\n' | ',' | '[' | ']' | ')' | '>') => return Ok(operands),
                Some('"') => self.text()?.into(),
                Some('@') => self.labelled_function()?.into(),
                Some('#') => {
                    self.tokens.next();
                    self.module.ext_set(&self.tokens.string()?).into()
                }
                Some('<') => {
                    self.tokens.next();
                    let ty = self.ty()?;
                    self.tokens.expect(">").map(|()| ty.into())?
                }
                Some('A'..='Z') => self.named(BuiltIn::from_name, BuiltIn)?.0.into(),
                _ if token.bytes().all(|byte| byte.is_ascii_digit()) => self.tokens.number::<u32>()?.into(),
                _ => self.value()?.into(),
            });
        }
    }

    fn decorations(&mut self) -> Parsed<Vec<Decor>> {
        self.list("[", "]", |parser| {
            Ok(Decor {
                kind: parser.named(Decoration::from_name, Decoration)?,
                operands: parser.operands()?[..].into(),
            })
        })
    }

    fn decorate(&mut self, value: Value) -> Parsed<()> {
        self.decorations()?.into_iter().for_each(|decor| self.module.decorate(value, decor));
        Ok(())
    }

    /// `%label: type`.
    fn typed_label(&mut self) -> Parsed<Value> {
        let (label, value) = (self.tokens.peek(), self.labelled_value()?);
        self.tokens.expect(":")?;
        self.module[value].ty = self.ty()?;
        self.define(label).map(|()| value)
    }

    /// Parameters, and the first values of those that have one.
    fn params(&mut self) -> Parsed<(Values, Values)> {
        let mut init = Values::new();
        let params = self.list("(", ")", |parser| {
            let param = parser.typed_label()?;
            parser.decorate(param)?;
            if parser.tokens.eat("=") {
                init.push(parser.value()?);
            }
            Ok(param)
        })?;
        Ok((params.into(), init))
    }

    fn inst(&mut self) -> Parsed<Value> {
        let value = if self.tokens.peek().starts_with('%') {
            self.typed_label().and_then(|value| self.tokens.expect("=").map(|()| value))?
        } else {
            self.module.new_param(Type::VOID)
        };
        let mut operands = Operands::new();
        let op = match self.tokens.peek().strip_prefix("glsl.").and_then(GlslStd450::from_name) {
            Some(inst) => {
                self.tokens.next();
                operands.extend([Operand::Set(ExtSet::GLSL), inst.0.into()]);
                Op::ExtInst
            }
            None => self.op()?,
        };
        match (op, self.module.pointer_class(self.module[value].ty)) {
            (Op::Variable, Some(class)) => operands.push(class.0.into()),
            (Op::Constant | Op::SpecConstant, _) => {
                let default = self.value()?;
                operands.extend_from_slice(self.module.operands(default));
            }
            _ => {}
        }
        operands.extend(self.operands()?);
        self.module.rewrite(value, op, &operands);
        self.decorate(value).map(|()| value)
    }

    fn control(&mut self) -> Parsed<Vec<u32>> {
        if self.tokens.eat("control") { self.list("(", ")", |parser| parser.tokens.number()) } else { Ok(Vec::new()) }
    }

    fn function(&mut self) -> Parsed<()> {
        let (label, function) = (self.tokens.peek(), self.labelled_function()?);
        self.define(label)?;
        let params = self.params()?.0;
        params.iter().for_each(|&param| self.module[param].op = Op::FunctionParameter);
        self.module[function].params = params.to_vec();
        self.tokens.expect("->")?;
        self.module[function].return_type = self.ty()?;
        self.module[function].decorations = self.decorations()?;
        self.module[function].control = FunctionControl(self.control()?.first().copied().unwrap_or(0));
        self.module[function].body = if self.tokens.peek() == "{" { Some(self.braced(function)?) } else { None };
        Ok(())
    }

    fn braced(&mut self, function: Function) -> Parsed<Region> {
        self.tokens.expect("{")?;
        let region = self.region(function)?;
        self.tokens.expect("}").map(|()| region)
    }

    fn region(&mut self, function: Function) -> Parsed<Region> {
        let region = self.module.new_region(Terminator::Unreachable);
        loop {
            self.tokens.skip_lines();
            let item = match self.tokens.peek() {
                "(" | "if" | "switch" | "loop" | "block" => Item::Node(self.node(function)?),
                word if word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.starts_with("glsl.") => break,
                _ => Item::Inst(self.inst()?),
            };
            match item {
                Item::Inst(inst) if matches!(self.module[inst].op, Op::Variable | Op::UntypedVariableKHR) => {
                    self.module[function].locals.push(inst);
                }
                _ => self.module[region].items.push(item),
            }
        }
        self.module[region].terminator = self.terminator()?;
        self.tokens.skip_lines();
        Ok(region)
    }

    fn target(&mut self) -> Parsed<Node> {
        self.tokens.read("the label of a node", |token| self.nodes.get(token).copied())
    }

    fn terminator(&mut self) -> Parsed<Terminator> {
        Ok(match self.tokens.next() {
            "break" => Terminator::Break(self.target()?, self.args()?),
            "continue" => Terminator::Continue(self.target()?, self.args()?),
            "fallthrough" => Terminator::Fallthrough(self.target()?, self.args()?),
            "repeat" => match (self.target()?, self.args()?, self.tokens.peek()) {
                (node, next, "while" | "until") => {
                    let when = self.tokens.next() == "while";
                    Terminator::RepeatIf { node, when, next, condition: self.value()?, results: self.args()? }
                }
                (node, next, _) => Terminator::Repeat(node, next),
            },
            "return" => Terminator::Return((self.tokens.peek() != "\n").then(|| self.value()).transpose()?),
            "halt" => Terminator::Halt(self.op()?, self.operands()?[..].into()),
            "unreachable" => Terminator::Unreachable,
            other => return Err(self.tokens.error(format!("expected a terminator, found {other:?}"))),
        })
    }

    fn node(&mut self, function: Function) -> Parsed<Node> {
        let results = self.params()?.0;
        self.tokens.eat("=");
        let (word, label) = (self.tokens.next(), self.label('^')?);
        let node = self.module.new_block().0;
        self.nodes.insert(label, node);
        self.module[node].results = results;
        self.module[node].control = self.control()?.into();
        self.module[node].kind = match word {
            "if" => {
                let (condition, then) = (self.value()?, self.braced(function)?);
                self.tokens.expect("else")?;
                NodeKind::If { condition, then, otherwise: self.braced(function)? }
            }
            "switch" => NodeKind::Switch { selector: self.value()?, cases: self.cases(function)? },
            "loop" => {
                let ((params, init), body) = (self.params()?, self.braced(function)?);
                self.tokens.expect("continuing")?;
                let (passed, continuing) = (self.params()?.0, self.braced(function)?);
                self.module[continuing].params = passed;
                NodeKind::Loop { params, init, body, continuing }
            }
            "block" => NodeKind::Block { body: self.braced(function)? },
            other => return Err(self.tokens.error(format!("expected a node, found {other:?}"))),
        };
        Ok(node)
    }

    fn cases(&mut self, function: Function) -> Parsed<Vec<Case>> {
        let mut cases = Vec::new();
        self.tokens.expect("{")?;
        self.tokens.skip_lines();
        while self.tokens.eat("case") {
            let values = std::iter::from_fn(|| self.tokens.number::<u64>().ok()).collect();
            let (is_default, (params, args)) = (self.tokens.eat("default"), self.params()?);
            self.tokens.expect(":")?;
            let body = self.region(function)?;
            self.module[body].params = params;
            cases.push(Case { values, is_default, args, body });
        }
        self.tokens.expect("}").map(|()| cases)
    }
}
