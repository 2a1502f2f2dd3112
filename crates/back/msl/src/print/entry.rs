//! The entry function: its structs of inputs and outputs, its arguments, and the variables that it declares.

use scoria_ir::{Decor, Module, Type, TypeKind, Value};
use scoria_spirv::{Decoration, ExecutionMode, ExecutionModel, StorageClass};
use scoria_text::{Expr, Language, Result, held_type, print_body};

use super::Printer;
use crate::context::{Field, has_mode};
use crate::features::Feature;

/// The pieces of the entry function.
pub(super) struct Entry {
    name: String,
    pub arguments: Vec<String>,
    /// Declarations, without their semicolons.
    pub prologue: Vec<String>,
}

impl Printer<'_> {
    /// Comes before the other functions, which need to know the resources' types.
    pub(super) fn begin_entry(&mut self, name: &str) -> Result<Entry> {
        let mut entry = Entry { name: name.to_owned(), arguments: Vec::new(), prologue: Vec::new() };
        for field in self.context.fields() {
            // The members get their names before the variables that are copied to and from them.
            self.variable(field.variable);
        }
        self.bind_resources(&mut entry)?;
        for field in &self.context.arguments {
            entry.arguments.push(self.field(field)?);
        }
        Ok(entry)
    }

    pub(super) fn end_entry(&mut self, mut entry: Entry, code: &mut String) -> Result<()> {
        let (module, context) = (self.module, self.context);
        let inputs = self.stage_struct(&entry.name, "in", &context.inputs, code)?;
        let outputs = self.stage_struct(&entry.name, "out", &context.outputs, code)?;
        entry.arguments.splice(0..0, inputs.map(|ty| ty + " in [[stage_in]]"));
        entry.prologue.extend(outputs.as_ref().map(|ty| [ty, " out = {}"].concat()));
        self.declare_hoisted(&mut entry.prologue)?;

        let tests_early =
            [ExecutionMode::EarlyFragmentTests, ExecutionMode::PostDepthCoverage].map(|mode| has_mode(module, mode));
        let keyword = match context.stage {
            ExecutionModel::Vertex => "vertex",
            ExecutionModel::Fragment if tests_early.contains(&true) => "[[early_fragment_tests]] fragment",
            ExecutionModel::Fragment => "fragment",
            _ => "kernel",
        };
        code.extend([keyword, " ", outputs.as_deref().unwrap_or("void"), " ", &entry.name, "("]);
        for (index, argument) in entry.arguments.iter().enumerate() {
            code.extend([if index == 0 { "\n    " } else { ",\n    " }, argument]);
        }
        code.push_str(") {\n");
        entry.prologue.iter().for_each(|declaration| code.extend(["    ", declaration, ";\n"]));
        code.push_str(&print_body(self, module.entry_points[0].function)?);
        code.push_str("}\n");
        Ok(())
    }

    fn field(&mut self, Field { variable, attribute }: &Field) -> Result<String> {
        let name = self.variable(*variable);
        self.declarator(held_type(self.module, *variable), &[name.as_str(), " [[", attribute, "]]"].concat())
    }

    /// Defines the struct of `holder`, unless it would be empty. From then on its members are named through that.
    fn stage_struct(
        &mut self,
        function: &str,
        holder: &str,
        fields: &[Field],
        code: &mut String,
    ) -> Result<Option<String>> {
        if fields.is_empty() {
            return Ok(None);
        }
        let name = self.fresh_name(&[function, "_", holder].concat());
        code.extend(["struct ", &name, " {\n"]);
        for field in fields {
            code.extend(["    ", &self.field(field)?, ";\n"]);
            let member = Expr::atom(holder).member(self.variable(field.variable).as_str());
            self.names.set_value(field.variable, member);
        }
        code.push_str("};\n\n");
        Ok(Some(name))
    }

    fn declare_hoisted(&mut self, prologue: &mut Vec<String>) -> Result<()> {
        let (module, context) = (self.module, self.context);
        let is_shared = |variable: &Value| module.pointer_class(module[*variable].ty) == Some(StorageClass::Workgroup);
        let is_block = |variable: &Value| {
            Decor::find(module.type_decorations(held_type(module, *variable)), Decoration::Block).is_some()
        };
        // Shared blocks are all views of the same memory.
        let blocks: Vec<Value> = context.hoisted.iter().copied().filter(|it| is_shared(it) && is_block(it)).collect();
        self.declare_in_storage(&blocks, prologue)?;
        for &variable in context.hoisted.iter().filter(|variable| !blocks.contains(variable)) {
            let (ty, name) = (held_type(module, variable), self.variable(variable));
            if !is_shared(&variable) {
                let declaration = self.declarator(ty, name.as_str())?;
                let initial = module.initializer(variable).map(|initial| self.value(initial)).transpose()?;
                prologue
                    .push(initial.map_or_else(|| declaration.clone(), |initial| format!("{declaration} = {initial}")));
            } else if !context.options.has(Feature::SharedMatrix) && holds_matrix(module, ty) {
                self.declare_in_storage(&[variable], prologue)?;
            } else {
                prologue.push(self.declare(ty, false, "threadgroup", name.as_str())?);
            }
        }
        Ok(())
    }

    /// Declares threadgroup memory that is large enough for each of the variables, and each as a reference to it.
    fn declare_in_storage(&mut self, variables: &[Value], prologue: &mut Vec<String>) -> Result<()> {
        let size =
            |&&variable: &&Value| self.context.layout.whole(held_type(self.module, variable)).map(|extent| extent.size);
        let Some(&largest) = variables.iter().max_by_key(size) else { return Ok(()) };
        let (storage, largest) = (self.fresh_name("spvShared"), self.type_name(held_type(self.module, largest))?);
        prologue.push(format!("threadgroup uint4 {storage}[(sizeof({largest}) + 15) / 16]"));
        for &variable in variables {
            let (ty, name) = (held_type(self.module, variable), self.variable(variable));
            let [reference, pointer] =
                [&format!("&{name}"), "*"].map(|declarator| self.declare(ty, false, "threadgroup", declarator));
            prologue.push(format!("{} = *({}){storage}", reference?, pointer?));
        }
        Ok(())
    }
}

fn holds_matrix(module: &Module, ty: Type) -> bool {
    match module[module.strip_arrays(ty)] {
        TypeKind::Matrix { .. } => true,
        TypeKind::Struct(id) => module[id].members.iter().any(|member| holds_matrix(module, member.ty)),
        _ => false,
    }
}
